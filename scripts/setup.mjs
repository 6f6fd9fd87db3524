// Makes a checkout ready: packages, the build, and the real programs that are named as arguments. Without arguments,
// all that the tests need. With --basic, all that the unit and integration tests need.
import { parseArgs } from "node:util";
import { allFinished, execute } from "./tools/execute.mjs";
import { installPrograms } from "./tools/install.mjs";
import { installPackages, installSdks } from "./tools/packages.mjs";
import { root } from "./tools/paths.mjs";
import { PROGRAMS } from "./tools/programs.mjs";

const { values, positionals: named } = parseArgs({ options: { basic: { type: "boolean" } }, allowPositionals: true });
const forTests = Object.keys(PROGRAMS).filter((name) => !(values.basic && PROGRAMS[name].endToEnd));

async function build() {
  await installPackages();
  await execute("npm", ["run", "--silent", "build"], { cwd: root });
  if (named.length === 0 && !values.basic) await installSdks();
}

await allFinished([installPrograms(named.length > 0 ? named : forTests), build()]);
