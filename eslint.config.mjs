import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

/** The folders of provider/, in rows. A folder imports only from rows above its own, and from those named beside it. */
const rows = [
  { folders: ["core"], pure: true },
  { folders: ["config"], pure: true },
  { folders: ["pki"], pure: true },
  { folders: ["inventory"], pure: true },
  { folders: ["capi"], pure: true },
  { folders: ["plan"], pure: true },
  { folders: ["clients"] },
  { folders: ["operations"] },
  { folders: ["controllers"] },
  { folders: ["resources", "lifecycle"] },
  { folders: ["simulator"] },
  { folders: ["cli"] },
];
const layers = Object.fromEntries(
  rows.flatMap(({ folders }, index) =>
    folders.map((name) => [name, rows.slice(0, index).flatMap((row) => row.folders)]),
  ),
);
const pure = rows.flatMap((row) => (row.pure ? row.folders : []));

const noPulumi = { regex: "^@pulumi/", message: "Only sdk/ imports Pulumi." };
const noEffects = {
  regex: "^(node:)?(fs|http|https|http2|tls|dns|dgram|child_process|os|process)(/|$)|^@grpc/|^@kubernetes/",
  message: "This layer is pure: no files, network or processes.",
};
const noSimulator = { regex: "/simulator(/|$)", message: "Only the command, examples and tests use the simulator." };

function layerRules(layer, allowed) {
  const others = ["sdk", ...Object.keys(layers)].filter((name) => name !== layer && !allowed.includes(name));
  const oneWay = {
    regex: `^(\\.\\./)+(${others.join("|")})(/|$)`,
    message: `provider/${layer} may import only: ${allowed.join(", ") || "itself"}.`,
  };
  const isPure = pure.includes(layer);
  return {
    files: [`provider/${layer}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: [noPulumi, oneWay, ...(isPure ? [noEffects] : [])] }],
      "no-restricted-globals": ["error", ...(isPure ? ["process", "fetch", "console"] : [])],
    },
  };
}

export default defineConfig(
  { ignores: ["**/dist/", "**/node_modules/", ".tools/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["sdk/**/*.ts", "provider/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  {
    files: ["sdk/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [noSimulator] }] },
  },
  {
    files: ["sdk/config.ts"],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ ...noPulumi, message: "This runs without Pulumi." }] }],
    },
  },
  Object.entries(layers).map(([layer, allowed]) => layerRules(layer, allowed)),
);
