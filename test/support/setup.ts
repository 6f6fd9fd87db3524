import path from "node:path";
import fc from "fast-check";

process.env.PATH = [path.resolve(".tools/bin"), process.env.PATH].join(path.delimiter);
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });
