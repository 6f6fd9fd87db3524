// Makes a checkout ready: packages, the build, and the real programs that are named as arguments (default: all).
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { PROGRAMS } from "./tools/programs.mjs";
import { installPrograms, installStandIns } from "./tools/install.mjs";

process.chdir(path.join(import.meta.dirname, ".."));

function installPackages() {
  const stamp = "node_modules/.lockfile-hash";
  const hash = createHash("sha256").update(fs.readFileSync("package-lock.json")).digest("hex");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === hash) return;
  // No package needs its install script, and Pulumi's SDKs would download their plugins.
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { stdio: "inherit" });
  fs.writeFileSync(stamp, hash);
}

installPackages();
execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
await installPrograms(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROGRAMS));
installStandIns();
