// A user's project, as docs/installation.md describes it.
import path from "node:path";
import { manifest } from "./support";

export const MANAGERS = {
  npm: ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"],
  pnpm: [
    path.resolve("node_modules/.bin/pnpm"),
    "install",
    "--prefer-offline",
    "--store-dir",
    path.resolve(".tools/pnpm"),
  ],
};

const program = (node) => `
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { ClusterSecrets } from "pulumi-talos-fleet";
import { validateConfig } from "pulumi-talos-fleet/config";
import type {} from "pulumi-talos-fleet/simulator";
import type {} from "pulumi-talos-fleet/testing";

const secrets = new ClusterSecrets("demo", { talosVersion: "v1.14" });
const configuration = new talos.MachineConfiguration("cp-1", {
  secrets,
  clusterName: "demo",
  clusterEndpoint: "https://127.0.0.1:6443",
  machineType: "controlplane",
  talosVersion: "v1.14",
  kubernetesVersion: "1.36.1",
  hostname: "cp-1",
  patches: [{ apiVersion: "v1alpha1", kind: "SysctlConfig", params: { "vm.swappiness": pulumi.output("1") } }],
});
new talos.ConfigApply("cp-1", { secrets, configuration, node: "${node}" });

export const config = configuration.text;
export const errors = config.apply((text) => validateConfig(text).errors.length);

// Compiles only if the declarations are in effect. The oldest TypeScript here knows no ts-expect-error.
export const typed: { machine: { certSANs: number } } extends talos.PatchInput ? never : true = true;
`;

/** What matters of the tsconfig.json of `pulumi new typescript`. It has no skipLibCheck. */
const TEMPLATE = { strict: true, target: "es2020", module: "commonjs", moduleResolution: "node" };
const { typescript, "@types/node": nodeTypes, "@pulumi/pulumi": sdk } = manifest.devDependencies;

const KINDS = {
  // The oldest TypeScript that reads all of our declarations.
  CommonJS: { compilerOptions: TEMPLATE, devDependencies: { typescript: "~5.4.5", "@types/node": nodeTypes } },
  "ES module": {
    type: "module",
    compilerOptions: { ...TEMPLATE, target: "es2022", module: "nodenext", moduleResolution: "nodenext" },
    devDependencies: { typescript, "@types/node": nodeTypes, "ts-node": "^10.9.2" },
  },
  // Neither TypeScript nor a tsconfig.json, so Pulumi uses the TypeScript 3.8 that it carries.
  bare: {},
};

/** The files of a project that installs the package from `source` and configures `node`. */
export function project(kind, source, node) {
  const { compilerOptions, ...fields } = KINDS[kind];
  return {
    "Pulumi.yaml": "name: demo\nruntime: nodejs\n",
    "index.ts": program(node),
    "package.json": JSON.stringify({
      name: "demo",
      main: "index.ts",
      dependencies: { "@pulumi/pulumi": sdk, [manifest.name]: source },
      ...fields,
    }),
    ...(source.startsWith("git+") && {
      "pnpm-workspace.yaml": `onlyBuiltDependencies: ["${manifest.name}@${source}"]`,
    }),
    ...(compilerOptions && { "tsconfig.json": JSON.stringify({ compilerOptions, files: ["index.ts"] }) }),
  };
}
