import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const pagesIn = (folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => path.join(folder, name));

export const MANUAL = [...pagesIn("."), ...pagesIn("docs")];

/** A page's code blocks, each with the number of its first line, and its text without them. */
export function readPage(page) {
  const text = fs.readFileSync(page, "utf8");
  const blocks = [];
  const prose = text.replace(/^ *(`{3,})(\w*).*\n([^]*?)^ *\1$/gm, (_block, _fence, language, code, offset) => {
    blocks.push({ language, code, line: text.slice(0, offset).split("\n").length + 1 });
    return "";
  });
  return { blocks, prose };
}

const OPTIONS = {
  strict: true,
  target: ts.ScriptTarget.ES2022,
  lib: ["lib.es2022.d.ts"],
  module: ts.ModuleKind.Node20,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: ["node"],
};

/**
 * Checks sources as one program, against the built package, and returns each one's errors. They are taken to lie in
 * the checkout's root, from where the package resolves by its own name.
 */
export function compile(sources) {
  const files = new Map(sources.map((source, index) => [path.resolve(`sample-${index}.mts`), source]));
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...files.keys()], OPTIONS, host);
  return [...files.keys()].map((name) => {
    const file = program.getSourceFile(name);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start, messageText }) => ({
        line: file.getLineAndCharacterOfPosition(start).line,
        message: ts.flattenDiagnosticMessageText(messageText, " "),
      }),
    );
  });
}
