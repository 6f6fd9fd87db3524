// Preloaded into a process, to print its peak resident memory in kilobytes.
process.on("exit", () => process.stderr.write(`peak=${process.resourceUsage().maxRSS}\n`));
