import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { execute } from "./execute.mjs";
import { root, tools } from "./paths.mjs";

/** The ends of the peer range, which the end-to-end test also runs with. The newest needs Node 22. */
export const SDKS = { oldest: "3.216.0", newest: "3.279.0" };

export const sdkFolder = (version) => path.join(tools, `pulumi-sdk-${version}`);

/** Installs into `folder`, unless it was last installed from the same `source`. */
async function install(folder, args, source) {
  const stamp = path.join(folder, "node_modules/.lockfile-hash");
  const hash = createHash("sha256").update(source).digest("hex");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === hash) return;
  // No package needs its install script, and Pulumi's SDKs would download their plugins.
  // Under `npm pack`, its `--dry-run` is inherited.
  await execute("npm", [...args, "--prefix", folder, "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund"]);
  fs.writeFileSync(stamp, hash);
}

export function installPackages() {
  return install(root, ["ci", "--include=dev"], fs.readFileSync(path.join(root, "package-lock.json")));
}

export async function installSdks() {
  for (const version of Object.values(SDKS)) {
    fs.mkdirSync(sdkFolder(version), { recursive: true });
    await install(sdkFolder(version), ["install", `@pulumi/pulumi@${version}`, "--loglevel=error"], version);
  }
}
