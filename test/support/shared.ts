import fs from "node:fs";
import path from "node:path";
import { describe } from "vitest";

const folder = process.env.TALOS_FLEET_SHARED;

/** A path in the reference folder, which holds third-party files that are not part of this repository. */
export const sharedPath = (...parts) => path.resolve(folder, ...parts);

/** A suite that reads the reference folder. It is skipped when TALOS_FLEET_SHARED is not set, except in CI. */
export function describeShared(title, suite) {
  if (folder && !fs.existsSync(folder)) throw new Error(`TALOS_FLEET_SHARED names no folder: ${folder}`);
  if (folder) return describe(title, suite);
  if (process.env.TALOS_FLEET_CI) throw new Error("CI must set TALOS_FLEET_SHARED to the reference folder");
  console.warn(`Skipped "${title}": TALOS_FLEET_SHARED does not name the reference folder.`);
  return describe.skip(title, (test) => test("needs the reference folder"));
}
