// The linter keeps the layout that docs/architecture.md describes.
import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ["provider/core/value.ts", 'export { recipes } from "../config/recipes/catalogue";', "only from provider/core"],
  ["provider/pki/keys.ts", 'export const load = () => import("../cli/main.js");', "out of reach"],
  ["provider/novel/a.ts", 'export * from "../core/value";', "out of reach"],
  ["sdk/index.ts", 'export * from "../provider/simulator";', "out of reach"],
  ["provider/cli/main.ts", 'export * from "@pulumi/pulumi";', "Only sdk/"],
  ["provider/core/value.ts", 'export type { Shape } from "./shape";', "in a circle"],
  ["provider/config/render.ts", 'export { readFileSync } from "node:fs";', "is pure"],
  ["provider/config/render.ts", 'export { connect } from "node:net";', "is pure"],
  ["provider/plan/a.ts", "export const now = Date.now();", "is pure"],
  ["provider/plan/a.ts", "export const now = new Date();", "is pure"],
  ["provider/plan/a.ts", "setTimeout(() => {});", "is pure"],
])("in %s, %s is refused", async (filePath, source, cause) => {
  const [{ messages }] = await eslint.lintText(source, { filePath });
  expect(messages.map(({ message }) => message)).toContainEqual(expect.stringContaining(cause));
});
