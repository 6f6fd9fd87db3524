// Every public argument says what it does and, unless it is required, what holds without it.
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { LOOKUPS, RESOURCES } from "../../sdk/catalogue";
import { isTalosSection, wordsFor } from "../../sdk/catalogue/fields";
import { declarations } from "./declarations";

function gapsIn(shape, place) {
  if (isTalosSection(shape)) return [];
  const inner = [shape.item, shape.value, shape.forms].flat().filter(Boolean);
  const own = Object.entries(shape.fields ?? {}).flatMap(([key, field]) => {
    const { effect, default: note } = wordsFor(field);
    return [
      ...(effect ? [] : [`${place}.${key} has no description`]),
      ...(note || shape.required?.includes(key) ? [] : [`${place}.${key} states no default`]),
      ...gapsIn(field, `${place}.${key}`),
    ];
  });
  return [...own, ...inner.flatMap((each) => gapsIn(each, place))];
}

test("in the Shapes, for the reference and for other languages", () => {
  const bare = { fields: { a: { type: "list", item: { fields: { b: {} }, required: ["b"] }, description: "A." } } };
  expect(gapsIn(bare, "X")).toEqual(["X.a states no default", "X.a.b has no description"]);
  expect(RESOURCES.flatMap(({ Class, args }) => gapsIn(args, Class.name))).toEqual([]);
  expect(LOOKUPS.flatMap(({ name, args }) => gapsIn(args, name))).toEqual([]);
});

/** Data whose form Talos, Kubernetes or an RFC lays down and describes, and the parts of an error. */
const FOREIGN_FILES = /provider\/(config\/(model\/|secrets)|inventory\/section-types|clients\/talos\/|core\/problem)/;
const FOREIGN_TYPES = ["Operation", "DocumentWithoutType", "Bytes", "TalosConfigManifest", "InfrastructureRef"];

test("in the doc comments of TypeScript", () => {
  const { checker, entries, exportsOf, targetOf } = declarations();
  const isOurs = (node) => {
    const { fileName } = node.getSourceFile();
    const isType = ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
    const isForeign = FOREIGN_FILES.test(fileName) || FOREIGN_TYPES.includes(node.name?.text);
    return isType && fileName.startsWith(path.resolve("dist")) && !isForeign;
  };
  const comments = new Map();
  const visited = new Set();
  function visit(node, owner) {
    // A key of these types is one that must not be given.
    if (ts.isPropertySignature(node) && !["never", "undefined"].includes(node.type.getText())) {
      const comment = node.jsDoc?.map((each) => ts.getTextOfJSDocComment(each.comment)).join() ?? "";
      comments.set(`${owner}.${node.name.getText()}`, { comment, isOptional: Boolean(node.questionToken) });
    }
    const named = ts.isIdentifier(node) ? targetOf(checker.getSymbolAtLocation(node))?.declarations : undefined;
    for (const type of named?.filter((each) => isOurs(each) && !visited.has(each)) ?? []) {
      visited.add(type);
      visit(type, type.name.text);
    }
    ts.forEachChild(node, (child) => visit(child, owner));
  }
  for (const { name, declarations: all } of entries.flatMap(exportsOf)) {
    const callable = all.flatMap((each) =>
      ts.isClassDeclaration(each) ? each.members.filter(ts.isConstructorDeclaration) : each,
    );
    const own = callable.filter((each) => !FOREIGN_FILES.test(each.getSourceFile().fileName));
    for (const parameter of own.flatMap(({ parameters = [] }) => parameters)) visit(parameter, name);
  }

  expect([...comments.keys()]).toEqual(expect.arrayContaining(["ClusterArgs.health", "DiskSelector.size"]));
  const gaps = [...comments].flatMap(([place, { comment, isOptional }]) => [
    ...(comment === "" || comment.startsWith("Default") ? [`${place} does not say what it does`] : []),
    ...(isOptional && !/Default|Required/.test(comment) ? [`${place} states no default`] : []),
  ]);
  expect(gaps).toEqual([]);
});
