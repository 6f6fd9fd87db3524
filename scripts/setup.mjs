// Makes a checkout ready: packages, the build, and the real programs that are named as arguments. Without arguments,
// all that the tests need.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { installPrograms, installStandIns } from "./tools/install.mjs";
import { installPackages, installSdks } from "./tools/packages.mjs";
import { PROGRAMS } from "./tools/programs.mjs";

process.chdir(path.join(import.meta.dirname, ".."));
const named = process.argv.slice(2);

installPackages();
execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
await installPrograms(named.length > 0 ? named : Object.keys(PROGRAMS));
installStandIns();
if (named.length === 0) installSdks();
