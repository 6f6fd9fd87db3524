// A dynamic provider has no channel to the engine but its output, which Pulumi shows under the stack.

const stop = () => process.exit(1);

export function say(line: string): void {
  // The pipe breaks when the engine was killed. Pulumi's own handler would report that on the same pipe, for ever.
  if (!process.stderr.listeners("error").includes(stop)) process.stderr.on("error", stop);
  process.stderr.write(`${line}\n`);
}
