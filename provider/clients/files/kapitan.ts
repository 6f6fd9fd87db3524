import { existsSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { ConfigError } from "../../core/problem";
import { nodeAt, nodeFromObject, readYaml, type MapNode, type Node } from "../../config/yaml";
import { interpolate, mergeParameters } from "../../inventory/kapitan/parameters";
import { textOf, type InputFiles } from "./content";

/** The one document of an inventory's file. */
export function readOneDocument(path: string, files: InputFiles): Node {
  const [first, second] = readYaml(textOf(files.readDocuments(path)), path);
  if (second) {
    throw new ConfigError([
      { source: second.root.source, message: "an inventory is one YAML document, and this is a second" },
    ]);
  }
  return first?.root ?? { kind: "map", entries: new Map(), source: { name: path } };
}

export function isKapitanTarget(root: Node): boolean {
  const has = (key: string) => nodeAt(root, [key]) !== undefined;
  return !has("nodes") && (has("parameters") || nodeAt(root, ["classes"])?.kind === "list");
}

/** A target's `parameters.generators.talos`, as Kapitan hands it to the generator. */
export function readKapitanTarget(target: Node, path: string, files: InputFiles): Node {
  const folder = classesFolder(path);
  const { name } = parse(path);
  const about = { name: { short: name, full: name } };
  let parameters = nodeFromObject({ _reclass_: about, _kapitan_: about }, target.source, []);
  const seen = new Set<string>();

  function include(file: Node, from: string): void {
    const classes = nodeAt(file, ["classes"]);
    for (const item of classes?.kind === "list" ? classes.items : []) {
      const found = classFile(item, folder, from);
      if (seen.has(found)) continue;
      seen.add(found);
      include(readOneDocument(found, files), found);
    }
    const own = nodeAt(file, ["parameters"]);
    if (own?.kind === "map") parameters = mergeParameters(parameters, own);
  }
  include(target, path);

  const generator = nodeAt(parameters, ["generators", "talos"]);
  if (generator) return interpolate(generator, parameters as MapNode);
  throw new ConfigError([
    { source: { name: path }, message: "this Kapitan target has no parameters.generators.talos" },
  ]);
}

/** Kapitan keeps `classes` beside `targets`, and a target may lie in a folder below that. */
function classesFolder(target: string): string {
  for (let folder = resolve(dirname(target)); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "classes"))) return relative(".", join(folder, "classes"));
  }
  return join(dirname(target), "..", "classes");
}

/** `a.b` is `a/b.yml` or `a/b/init.yml`. A name that starts with a dot starts at the file that names it. */
function classFile(item: Node, folder: string, from: string): string {
  const name = item.kind === "scalar" ? item.text : "";
  const dots = /^\.*/.exec(name)![0].length;
  const start = dots === 0 ? folder : join(dirname(from), "../".repeat(dots - 1));
  const stem = join(start, ...name.slice(dots).split("."));
  const found = [".yml", ".yaml", "/init.yml", "/init.yaml"].map((ending) => stem + ending).find(existsSync);
  if (found) return found;
  throw new ConfigError([{ source: item.source, message: `there is no class "${name}": looked for ${stem}.yml` }]);
}
