import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { declaredBy } from "../../support/declared";
import { mustRun, scratch } from "../../support/run";

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

function link(target, file) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.symlinkSync(fs.realpathSync(target), file);
}

/** The folder of a provider's SDK. It is installed once, apart from this package's dependencies. */
async function providerSdk(name, version) {
  const engine = fs.realpathSync("node_modules/@pulumi/pulumi");
  const key = createHash("sha256").update([name, version, engine].join()).digest("hex").slice(0, 12);
  const folder = path.resolve(".tools/sdks", `${path.basename(name)}-${key}`);
  const shared = path.join(folder, "pulumi");
  if (!fs.lstatSync(shared, { throwIfNoEntry: false })?.isSymbolicLink()) {
    // The SDK must use our copy of @pulumi/pulumi. npm is shown an empty one, so that it leaves ours alone.
    fs.mkdirSync(shared, { recursive: true });
    const placeholder = { name: "@pulumi/pulumi", version: readJson(path.join(engine, "package.json")).version };
    fs.writeFileSync(path.join(shared, "package.json"), JSON.stringify(placeholder));
    const dependencies = { [name]: version, "@pulumi/pulumi": "file:pulumi" };
    fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
    await mustRun("npm", ["install", "--ignore-scripts", "--install-links=false", "--no-audit", "--no-fund"], {
      cwd: folder,
    });
    fs.rmSync(shared, { recursive: true });
    link(engine, shared);
  }
  return path.join(folder, "node_modules", name);
}

/** A copy of an example with the packages that its package.json names, and no others. */
export async function installExample(example) {
  const folder = scratch();
  fs.cpSync(path.join("examples", example), folder, {
    recursive: true,
    filter: (file) => !file.includes("node_modules"),
  });
  const { dependencies, devDependencies } = readJson(path.join(folder, "package.json"));
  const ours = readJson("package.json");
  for (const [name, version] of Object.entries({ ...dependencies, ...devDependencies })) {
    const own = name === ours.name ? "." : name in ours.devDependencies && path.join("node_modules", name);
    link(own || (await providerSdk(name, version)), path.join(folder, "node_modules", name));
  }
  return folder;
}

/** Type-checks the example, and writes its JavaScript beside it. */
export async function compileExample(example) {
  const folder = await installExample(example);
  await mustRun(process.execPath, ["node_modules/typescript/bin/tsc"], { cwd: folder });
  return folder;
}

/**
 * Runs a compiled example under Pulumi's mocks. `computed` holds, by type, what the provider adds to a resource's
 * inputs. `of(type)` then gives the inputs of each such resource by its name.
 */
export async function runExample(folder, { config, computed = {}, preview = false }) {
  const require = createRequire(path.join(folder, "/"));
  for (const file of Object.keys(require.cache)) if (file.startsWith(folder)) delete require.cache[file];
  const settings = Object.entries(config).map(([key, value]) => [
    key.includes(":") ? key : `project:${key}`,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const counts = {};
  const outputsOf = ({ type, inputs }) => ({
    ...inputs,
    ...(!preview && computed[type]?.((counts[type] = (counts[type] ?? 0) + 1), inputs)),
  });
  const program = () => {
    pulumi.runtime.setAllConfig(Object.fromEntries(settings));
    return { ...require("./index.js") };
  };
  const declared = await declaredBy(program, { preview, outputsOf });
  const of = (wanted) =>
    Object.fromEntries(
      declared.resources.filter(({ type }) => type === wanted).map(({ name, inputs }) => [name, inputs]),
    );
  return { ...declared, of };
}
