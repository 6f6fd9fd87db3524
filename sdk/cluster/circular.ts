// Arguments that wait for their own component. Pulumi would end such a program with a message about leaked promises.
import { once } from "node:events";
import { ConfigError, formatPath, type Path } from "../../provider/core/problem";
import { isPlainObject } from "../../provider/core/value";
import { resolve } from "../inputs/resolve";

/** Shared, so that many components add one listener. */
let idle: Promise<unknown> | undefined;

/** Rejects if the program runs out of work before `resolving` has settled, since nothing can settle it then. */
export async function unlessCircular<T>(resolving: Promise<T>, args: object): Promise<T> {
  idle ??= once(process, "beforeExit").finally(() => (idle = undefined));
  const outcome = await Promise.race([resolving.then((value) => ({ value })), idle.then(() => undefined)]);
  if (outcome) return outcome.value;
  const [path = []] = await pendingIn(args, []);
  throw new ConfigError([
    {
      path: formatPath(path) || undefined,
      message:
        "never gets a value. If it comes from a VM that is given this component's `configs`, each waits for the other",
      fix: "take user data from a ClusterConfiguration, and give the VMs' addresses to a Cluster with that `configuration`",
    },
  ]);
}

async function pendingIn(value: unknown, path: Path): Promise<Path[]> {
  if (isPlainObject(value) || Array.isArray(value)) {
    const entries: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    return (await Promise.all(entries.map(([key, child]) => pendingIn(child, [...path, key])))).flat();
  }
  const nextTurn = new Promise<Path[]>((done) => setImmediate(done, [path]));
  return Promise.race([resolve(value).then(() => []), nextTurn]);
}
