// The entry that the `__provider` stub in users' state loads. Its name is a stored format. The engine starts one
// provider process for each run, so the process has one session.
import { realEnvironment } from "../../provider/operations/environment";
import { Session } from "../../provider/operations/session";
import { type Kind, providersOf } from "../../provider/resources";
import type { ResourceProvider } from "../../provider/resources/serve";

const engine = process.ppid;
/** The programs that have declared resources, by process id. */
const programs = new Set<number>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

// The pipe breaks when the engine was killed. Pulumi's own handler would report that on the same pipe, for ever.
const stop = () => process.exit(1);

const session = new Session(
  realEnvironment({
    // A dynamic provider has no channel to the engine but its output, which Pulumi shows under the stack.
    say(line) {
      if (!process.stderr.listeners("error").includes(stop)) process.stderr.on("error", stop);
      process.stderr.write(`${line}\n`);
    },
    // Pulumi does not tell a dynamic provider of Ctrl-C. It does end the program, which is otherwise waiting for us.
    isCancelled: () => process.ppid !== engine || ![...programs].every(isRunning),
  }),
);

const providers = providersOf(session);

/** For the stub alone. Programs have no use for it. */
export function provider(kind: Kind): ResourceProvider {
  const served = providers(kind);
  return {
    ...served,
    check(olds, news) {
      const pid = typeof news.run === "string" ? Number(/^\{"pid":(\d+)/.exec(news.run)?.[1]) : NaN;
      if (pid > 0 && isRunning(pid)) programs.add(pid);
      return served.check(olds, news);
    },
  };
}
