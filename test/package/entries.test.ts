import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { mustRun } from "../support/run";
import { ENTRIES, isolatedInstall, manifest } from "./support";

const { name: PACKAGE } = manifest;
const PULUMI = { "@pulumi/pulumi": "node_modules/@pulumi/pulumi" };
const KUBERNETES = { "@pulumi/kubernetes": "node_modules/@pulumi/kubernetes" };
/** Each form in which tsc writes an import, in code and in declarations, and a call of `onFirstUse`. */
const IMPORT = /(?:^(?:import|export) (?:.* from )?|(?<![.\w])(?:require|import)\(|\.onFirstUse\)\()"([^"]+)"/gm;

/** The Kubernetes client is an ES module, which `require.cache` would not show. This hook sees each of those. */
const WATCH_IMPORTS = `
import { register } from "node:module";
register("data:text/javascript," + encodeURIComponent(\`
  import fs from "node:fs";
  export function load(url, context, next) {
    fs.writeSync(1, url + "\\\\n");
    return next(url, context);
  }
\`));
`;

const folders = {};
beforeAll(() => {
  folders.none = isolatedInstall({});
  folders.pulumi = isolatedInstall(PULUMI);
  folders.both = isolatedInstall({ ...PULUMI, ...KUBERNETES });
});

/** Each entry is loaded beside only the peers that it may use. */
function folderFor(entry) {
  if (entry.endsWith("/kubernetes")) return folders.both;
  return /\/(config|simulator|provider)$/.test(entry) ? folders.none : folders.pulumi;
}

/** Runs an ES module, and returns what it printed and every file that it loaded. */
async function loadedBy(source, cwd) {
  const program = `
    import { createRequire } from "node:module";
    const require = createRequire(process.cwd() + "/");
    process.on("exit", () => console.log(Object.keys(require.cache).join("\\n")));
    ${source}`;
  const watch = `--import=data:text/javascript,${encodeURIComponent(WATCH_IMPORTS)}`;
  return (await mustRun(process.execPath, [watch, "--input-type=module", "--eval", program], { cwd })).stdout;
}

test.each(ENTRIES)("%s has the same names by require and by import, and loads nothing heavy", async (entry) => {
  const cwd = folderFor(entry);
  const required = await loadedBy(`console.log("names:", Object.keys(require("${entry}")).join());`, cwd);
  const names = /^names: (.+)$/m.exec(required)[1];
  const imported = await loadedBy(`import { ${names} } from "${entry}";`, cwd);
  for (const loaded of [required, imported]) {
    expect(loaded).toContain(`${PACKAGE}/dist/`);
    expect(loaded).not.toContain("@kubernetes/client-node");
    expect(loaded.includes("/dist/provider/simulator/")).toBe(entry.endsWith("/simulator"));
  }
});

test("the Kubernetes client would be seen, if it were loaded", async () => {
  expect(await loadedBy('await import("@kubernetes/client-node");', folders.none)).toContain("@kubernetes/client-node");
});

test("the package imports all of its dependencies, and no other package but its peers", () => {
  const files = fs.readdirSync("dist", { recursive: true }).filter((file) => /\.(js|d\.ts)$/.test(file));
  const packages = files
    .flatMap((file) => [...fs.readFileSync(path.join("dist", file), "utf8").matchAll(IMPORT)])
    .map(([, name]) => name)
    .filter((name) => !name.startsWith(".") && !isBuiltin(name))
    .map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]);
  const declared = Object.keys({ ...manifest.dependencies, ...PULUMI, ...KUBERNETES });
  expect([...new Set(packages)].sort()).toEqual(declared.sort());
  expect(manifest.peerDependenciesMeta["@pulumi/kubernetes"]).toEqual({ optional: true });
});
