import fs from "node:fs";
import { execute, queue } from "./execute.mjs";

// micromamba locks its cache of packages.
const inTurn = queue();

/** Installs a conda-forge package, whose programs are then in `prefix`/bin. */
export function installFromConda(spec, prefix) {
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  fs.rmSync(prefix, { recursive: true, force: true });
  return inTurn(() => execute("micromamba", [...args, spec]));
}
