// The plugin's schema and docs/reference.md are made from the catalogue, so it must have all that TypeScript has.
import fs from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import ts from "typescript";
import { expect, test } from "vitest";
import { REFERENCE_FILE, referenceText } from "../../scripts/reference.mjs";
import * as talos from "../../sdk";
import { LOOKUPS, RESOURCES } from "../../sdk/catalogue";
import { declarations } from "./declarations";

const { checker, exportsOf } = declarations();
const exported = (name) => exportsOf(".").find((symbol) => symbol.name === name);
const keysOf = (fields) => Object.keys(fields).sort();

/** The keys of any form of the parameter `args`. */
function argumentsOf({ parameters }) {
  const type = checker.getTypeAtLocation(parameters.find(({ name }) => name.getText() === "args"));
  const forms = type.isUnion() ? type.types : [type];
  return [...new Set(forms.flatMap((form) => form.getProperties().map(({ name }) => name)))].sort();
}

test("it has each resource, component and look-up of the main entry", () => {
  const classes = Object.values(talos).filter((value) => value.prototype instanceof pulumi.Resource);
  expect(RESOURCES.map(({ Class }) => Class.name).sort()).toEqual(classes.map(({ name }) => name).sort());
  const lookups = Object.keys(talos).filter((name) => /^get[A-Z]/.test(name));
  expect(LOOKUPS.flatMap(({ name }) => [name, `${name}Output`]).sort()).toEqual(lookups.sort());
});

test.each(RESOURCES)("it has the arguments and the outputs of $Class.name", ({ Class, args, outputs }) => {
  const { members } = exported(Class.name).valueDeclaration;
  expect(keysOf(args.fields)).toEqual(argumentsOf(members.find(ts.isConstructorDeclaration)));
  const fields = members.filter(ts.isPropertyDeclaration).map(({ name }) => name.getText());
  expect(keysOf(outputs)).toEqual(fields.sort());
});

test.each(LOOKUPS)("it has the arguments and the result of $name", ({ name, args, result }) => {
  const type = checker.getTypeOfSymbol(exported(name));
  const [signature] = type.getCallSignatures();
  expect(keysOf(args.fields)).toEqual(argumentsOf(signature.declaration));
  const fields = checker.getAwaitedType(signature.getReturnType()).getProperties();
  expect(keysOf(result.fields)).toEqual(fields.map((field) => field.name).sort());
});

test("docs/reference.md is up to date: if the change is meant, run `npm run generate`", async () => {
  expect(fs.readFileSync(REFERENCE_FILE, "utf8")).toBe(await referenceText());
});
