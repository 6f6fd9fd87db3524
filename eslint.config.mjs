import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";
import { rules as importRules } from "./scripts/lint/imports.mjs";

/** The folders of provider/, in rows. A folder imports only from its own row and those above it. */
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
  { folders: ["resources"] },
  { folders: ["simulator"] },
  { folders: ["cli"] },
];

const upTo = (index) => rows.slice(0, index + 1).flatMap((row) => row.folders.map((name) => `provider/${name}`));
const onlyFrom = (folders) => ({ "layout/only-from": ["error", { folders }] });

const noPulumi = { regex: "^@pulumi/", message: "Only sdk/ imports Pulumi." };

const IS_PURE = "This folder is pure: it uses no files, network, processes or clock. Pass in what it needs.";
const purity = {
  "no-restricted-imports": [
    "error",
    {
      patterns: [
        noPulumi,
        {
          regex:
            "^(node:)?(fs|http|https|http2|tls|dns|dgram|child_process|worker_threads|os|process|timers|perf_hooks)(/|$)|^@grpc/|^@kubernetes/",
          message: IS_PURE,
        },
        { regex: "^(node:)?net$", allowImportNames: ["isIP", "isIPv4", "isIPv6"], message: IS_PURE },
      ],
    },
  ],
  "no-restricted-globals": [
    "error",
    ...["process", "fetch", "console", "performance", "setTimeout", "setInterval", "setImmediate"].map((name) => ({
      name,
      message: IS_PURE,
    })),
  ],
  "no-restricted-syntax": [
    "error",
    ...[
      "NewExpression[callee.name='Date'][arguments.length=0]",
      "CallExpression[callee.name='Date']",
      "MemberExpression[object.name='Date'][property.name='now']",
      "MemberExpression[object.name='AbortSignal'][property.name='timeout']",
    ].map((selector) => ({ selector, message: IS_PURE })),
  ],
};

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
    plugins: { layout: { rules: importRules } },
    rules: { "layout/no-circle": "error" },
  },
  // Simulated machines, their cluster and their network hold each other, so their types name each other.
  { files: ["provider/simulator/**/*.ts"], rules: { "layout/no-circle": ["error", { allowTypes: true }] } },
  // A folder that has no row may import nothing, and nothing may import it.
  {
    files: ["provider/**/*.ts"],
    rules: { ...onlyFrom([]), "no-restricted-imports": ["error", { patterns: [noPulumi] }] },
  },
  rows.map(({ folders, pure }, index) => ({
    files: folders.map((name) => `provider/${name}/**/*.ts`),
    rules: { ...onlyFrom(upTo(index)), ...(pure && purity) },
  })),
  {
    files: ["sdk/**/*.ts"],
    rules: onlyFrom(["sdk", ...upTo(rows.findIndex(({ folders }) => folders.includes("resources")))]),
  },
  {
    files: ["sdk/config.ts"],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ ...noPulumi, message: "This runs without Pulumi." }] }],
    },
  },
);
