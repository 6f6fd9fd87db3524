// ESLint rules on where a file's relative imports lead.
import fs from "node:fs";
import path from "node:path";

const root = path.join(import.meta.dirname, "../..");
const shown = (file) => path.relative(root, file).split(path.sep).join("/");

/** An import or export statement, or an `import()`, as Prettier writes them. */
const IMPORT = /^(?:import|export) (type )?(?:[\w\s{},*$]+ from )?"(\.[^"]*)"|\bimport\(\s*"(\.[^"]*)"/gm;

function importsIn(text, file) {
  return [...text.matchAll(IMPORT)].flatMap(({ 1: type, 2: named, 3: called, index }) => {
    const base = path.resolve(path.dirname(file), (named ?? called).replace(/\.js$/, ""));
    const target = [`${base}.ts`, path.join(base, "index.ts")].find((name) => fs.existsSync(name));
    return target ? [{ target, index, isType: type !== undefined }] : [];
  });
}

const read = new Map();

/** An editor keeps ESLint running, so a file is read again once it has changed. */
function importsOf(file) {
  const { mtimeMs } = fs.statSync(file);
  if (read.get(file)?.mtimeMs !== mtimeMs) {
    read.set(file, { mtimeMs, imports: importsIn(fs.readFileSync(file, "utf8"), file) });
  }
  return read.get(file).imports;
}

/** The shortest chain of imports from one file to another, if there is one. */
function chain(from, to, counts) {
  const chains = new Map([[from, [from]]]);
  for (const [file, way] of chains) {
    if (file === to) return way;
    for (const { target } of importsOf(file).filter(counts))
      if (!chains.has(target)) chains.set(target, [...way, target]);
  }
  return undefined;
}

/** `faultOf` gets each import, the importing file and the rule's options, and returns a message if it is wrong. */
const rule = (faultOf) => ({
  meta: { type: "problem", schema: [{ type: "object" }] },
  create: ({ sourceCode, filename, options: [options = {}], report }) => ({
    Program() {
      for (const found of importsIn(sourceCode.text, filename)) {
        const message = faultOf(found, filename, options);
        if (message) report({ loc: sourceCode.getLocFromIndex(found.index), message });
      }
    },
  }),
});

export const rules = {
  /** `folders` are those that the file may import from. */
  "only-from": rule(({ target }, _file, { folders }) =>
    folders.some((folder) => shown(target).startsWith(`${folder}/`))
      ? undefined
      : `${shown(target)} is out of reach. This folder may import only from ${folders.join(", ")}.`,
  ),

  /** With `allowTypes`, `import type` does not count. */
  "no-circle": rule((found, file, { allowTypes }) => {
    const counts = ({ isType }) => !(allowTypes && isType);
    const way = counts(found) && chain(found.target, file, counts);
    return way && `These files import each other in a circle: ${[file, ...way].map(shown).join(" > ")}.`;
  }),
};
