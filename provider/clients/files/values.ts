import { isAbsolute, join } from "node:path";
import { nodeFromObject, readYaml, type Node } from "../../config/yaml";
import { childNode } from "../../config/yaml/node";
import { readDotenv } from "../../core/dotenv";
import { ConfigError, type ProblemFields, type Source } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { getOwn } from "../../core/value";
import { untypedScalar, type KeptValue, type ValueLookup, type ValueSource } from "../../inventory/values";
import { encryptedValues, textOf, type Content, type InputFiles } from "./content";

export interface ValuePlaces {
  /** The inventory's `values` section. */
  readonly sources: Readonly<Record<string, ValueSource>>;
  /** What the program passed. It wins over `sources`. */
  readonly given: Readonly<Record<string, unknown>>;
  /** Where relative paths start. */
  readonly folder: string;
  readonly files: InputFiles;
}

/** Looks a value up only when the inventory uses it. */
export function valueLookup({ sources, given, folder, files }: ValuePlaces): ValueLookup {
  return (name) => {
    const refuse = (message: string, fix?: string) =>
      new ConfigError([{ message: `the value "${name}" ${message}`, fix }]);
    const place: Source = { name: `values.${name}` };
    const passed = getOwn(given, name);
    if (passed !== undefined && passed !== null) {
      const problems: ProblemFields[] = [];
      const node = nodeFromObject(passed, place, problems);
      if (problems.length > 0) throw new ConfigError(problems);
      return { node, isSecret: false };
    }

    const source = getOwn(sources, name);
    if (!source) {
      const meant = nearest(name, [...Object.keys(sources), ...Object.keys(given).filter((other) => other !== name)]);
      const fix = meant
        ? `did you mean "${meant}"?`
        : 'say under "values" where it is kept, or pass it to readInventory';
      throw refuse("is missing", fix);
    }
    const { env, file, key, secret } = source;
    if (env !== undefined && file === undefined && key === undefined) {
      const text = process.env[env];
      if (!text) throw refuse(`is missing: the environment variable ${env} is ${text === "" ? "empty" : "not set"}`);
      return { node: untypedScalar(text, place), isSecret: secret ?? true };
    }
    if (file === undefined || env !== undefined) throw refuse('needs either "env", or "file" with an optional "key"');
    const content = files.read(isAbsolute(file) ? file : join(folder, file));
    const found = valueIn(content, source, place);
    if (!found) throw refuse(`is missing: ${content.path} has no value for ${[key].flat().join(".")}`);
    // What was encrypted stays secret, whatever the inventory says.
    return { node: found.node, isSecret: found.isSecret || secret === true };
  };
}

/** sops takes a value as it is written, and other readers of such files do not. Where that matters, neither is guessed. */
function dotenvValue(content: Content, key: ValueSource["key"]): string | undefined {
  const found = readDotenv(textOf(content), content.path).findLast(({ name }) => name === key);
  if (!found) return undefined;
  const isReadOtherwise = content.encrypted !== undefined && found.text !== found.written && /[$#]/.test(found.written);
  if (!found.isLossy && !isReadOtherwise) return found.text;
  const message = `the value of ${found.name} has a $, a # or a backslash, and a part of it would be lost`;
  throw new ConfigError([
    { source: { name: content.path, line: found.line }, message, fix: "put it in single quotes" },
  ]);
}

function valueIn(
  content: Content,
  { key, document = 0, keepLineBreak }: ValueSource,
  source: Source,
): KeptValue | undefined {
  const text = textOf(content);
  const isSecret = content.encrypted !== undefined;
  if (key === undefined) {
    // An editor ends a file with a line break, which is no part of a password.
    const value = keepLineBreak ? text : text.replace(/^(.*)\r?\n$/, "$1");
    if (value.trim() === "") throw new ConfigError([{ source: { name: content.path }, message: "is empty" }]);
    return { node: { kind: "scalar", text: value, value, source }, isSecret };
  }
  if (content.encrypted?.format === "dotenv" || /\.env(\.(?!ya?ml$|json$)\w+)?$/i.test(content.path)) {
    const value = dotenvValue(content, key);
    return value ? { node: untypedScalar(value, source), isSecret } : undefined;
  }

  const root = readYaml(text, content.path)[document]?.root;
  const steps = typeof key !== "string" ? key : childNode(root, key) ? [key] : key.split(".");
  const node = steps.reduce<Node | undefined>(
    (parent, step) => childNode(parent, parent?.kind === "list" ? Number(step) : step),
    root,
  );
  if (!node || (node.kind === "scalar" && node.value === null)) return undefined;
  const wasEncrypted = encryptedValues(content).some(
    (leaf) =>
      leaf.document === undefined ||
      (leaf.document === document && steps.every((step, depth) => step === String(leaf.path[depth]))),
  );
  return { node, isSecret: wasEncrypted };
}
