import path from "node:path";
import ts from "typescript";
import { manifest } from "./support";

/** The built package's types, as a program's compiler sees them. */
export function declarations() {
  const fileOf = (entry) => path.resolve(manifest.exports[entry].types);
  const entries = Object.keys(manifest.exports).filter((entry) => manifest.exports[entry].types);
  const program = ts.createProgram(entries.map(fileOf), { module: ts.ModuleKind.Node20, types: [], strict: true });
  const checker = program.getTypeChecker();
  const targetOf = (symbol) => (symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const exportsOf = (entry) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry)))).map(targetOf);
  return { checker, entries, exportsOf, targetOf };
}
