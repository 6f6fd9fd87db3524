import fs from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { REPORTS } from "../../scripts/api-report.mjs";

test.each(Object.keys(REPORTS))("%s is the public API: if the change is meant, run `npm run generate`", (file) => {
  expect(REPORTS[file]()).toBe(fs.readFileSync(file, "utf8"));
});

test("no public type is or holds `any`", () => {
  const lines = fs.readFileSync("api/declarations.txt", "utf8").split("\n");
  const hasAny = (line) => {
    const scanner = ts.createScanner(ts.ScriptTarget.Latest, true, undefined, line);
    while (scanner.scan() !== ts.SyntaxKind.EndOfFileToken)
      if (scanner.getToken() === ts.SyntaxKind.AnyKeyword) return true;
    return false;
  };
  expect(hasAny("readonly values: Record<string, any>;")).toBe(true);
  expect(lines.filter(hasAny)).toEqual([]);
});
