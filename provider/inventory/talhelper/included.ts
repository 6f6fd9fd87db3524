// The files that talconfig.yaml names, and its inline patches.
import type { Document } from "../../config/document";
import { ParsedPatch, type NamedPatch } from "../../config/patch";
import { nodeFromObject, readYaml, type Node } from "../../config/yaml";
import { yaml } from "../../config/yaml/library";
import { ConfigError, formatPath } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import type { MadeDocument } from "./documents";
import { baseName, type OutputFiles } from "./output";
import type { Project, ProjectFile } from "./project";
import { rewriteYaml } from "./rewrite-yaml";
import type { Entry, Scope } from "./talconfig";
import { runTemplate } from "./templates";
import type { Variables } from "./variables";

/** One patch of one node. */
export interface ImportedPatch {
  readonly scope: Scope;
  /** As talhelper applies it, with the secrets' own values. */
  readonly applied: NamedPatch;
  /** As the inventory has it: a file beside it, or documents within it that may hold stand-ins. */
  readonly written: { readonly file: string } | { readonly documents: readonly Node[]; readonly isMade?: boolean };
}

/** They say what a document is, and are no secret even where sops has encrypted them. */
const KEYWORDS = ["apiVersion", "kind", "$patch", "$$patch"];

export class Included {
  constructor(
    private readonly project: Project,
    private readonly variables: Variables,
    private readonly output: OutputFiles,
  ) {}

  made({ data, entry, scope = entry.scope }: MadeDocument): ImportedPatch {
    const document = nodeFromObject(data, entry.source, []);
    const applied = { name: entry.source.name, patch: new ParsedPatch([this.variables.revealNode(document)]) };
    return { scope, applied, written: { documents: [document], isMade: true } };
  }

  /** An item of `patches` or `extraManifests`, unless it is empty. `config` is what its template sees. */
  patch(entry: Entry, config: Document, nodeName: string): ImportedPatch | undefined {
    const { variables } = this;
    const isManifest = entry.path.includes("extraManifests");
    // Talos itself takes one word for a file's name, and reads that file with no template and no variables.
    const isBareName = !isManifest && /^[^@[{\s]\S*$/.test(entry.revealed);
    if (!isManifest && !isBareName && !entry.text.startsWith("@")) {
      const { name, line = 1 } = entry.source;
      const first = line + Number(entry.text.includes("\n"));
      // Blank lines in front make the patch's lines those of talconfig.yaml.
      const text = "\n".repeat(first - 1) + runTemplate(entry.text, { name, line: first }, config, variables);
      return this.fromText(entry, name, text);
    }

    const file = this.read(entry);
    const expand = (content: string) => {
      if (isBareName) return content;
      const result = runTemplate(content, { name: file.path }, config, variables);
      return isManifest ? result : variables.substitute(result, file.path);
    };
    const path = `patches/${entry.revealed
      .replace(/^@\s*/, "")
      .split(/[/\\]/)
      .filter((part) => !/^(\.*|patches)$/.test(part))
      .join("/")}`;
    const text = expand(file.text);
    if (!file.encrypted) return this.fromText(entry, file.path, text, () => this.output.add(path, text, nodeName));
    const copy = this.output.add(path, file.encrypted.bytes);
    if (text === file.text) return this.fromText(entry, file.path, text, () => copy);
    const applied = { name: file.path, patch: variables.reveal(text) };
    const hidden = this.fromText(entry, file.path, expand(this.withStandIns(file, copy)));
    return hidden && { ...hidden, applied };
  }

  /** The `content` of a machine file or the `contents` of a manifest, which may name a file. */
  content(item: Entry, key: string): string {
    const { variables } = this;
    const entry = item.get(key);
    if (!entry.text.startsWith("@")) return entry.text;
    const file = this.read(entry);
    if (file.hasMark && item.get("skipEnvsubst").isOn) {
      throw entry.error(
        "names a file with a byte-order mark, which talhelper copies into the config",
        "save it without",
      );
    }
    const name = baseName(file.path);
    const expand = (text: string) => (item.get("skipEnvsubst").isOn ? text : this.substituted(text, file.path));
    const text = expand(file.text);
    if (!file.encrypted) {
      return isUnknown(text)
        ? text
        : variables.keep(name, text, wholeFile(this.output.add(`files/${name}`, text), text), false);
    }
    const copy = this.output.secretsIn(file, "files");
    if (text === file.text) return variables.keep(name, text, wholeFile(copy, text));
    const hidden = expand(this.withStandIns(file, copy));
    if (variables.reveal(hidden) === variables.reveal(text)) return hidden;
    const message = "names a sops file that talhelper lays out anew, and the result cannot be written in clear";
    throw entry.error(message, "set skipEnvsubst: true, and apply that with talhelper first");
  }

  private substituted(text: string, path: string): string {
    // The first run is for its errors, whose lines are those of the file.
    this.variables.substitute(text, path);
    return this.variables.substitute(rewriteYaml(text, path), path);
  }

  private read(entry: Entry): ProjectFile {
    try {
      return this.project.read(entry.revealed.replace(/^@/, "").trim());
    } catch (error) {
      throw error instanceof ConfigError ? entry.error(error.message) : error;
    }
  }

  private fromText(entry: Entry, name: string, text: string, asFile?: () => string): ImportedPatch | undefined {
    const documents = readYaml(text, name).map(({ root }) => root);
    if (documents.length === 0) return undefined;
    // Only the inventory itself can refer to a value: a patch file is never interpolated.
    const written = asFile && !isUnknown(text) ? { file: asFile() } : { documents };
    return { scope: entry.scope, applied: { name, patch: this.variables.reveal(text) }, written };
  }

  /** A sops file's text, with a stand-in for each value that was encrypted. `copy` is where the inventory finds it. */
  private withStandIns(file: ProjectFile, copy: string): string {
    const lines = new (yaml().LineCounter)();
    const documents = yaml().parseAllDocuments(file.text, { schema: "failsafe", lineCounter: lines });
    let text = file.text;
    for (const { document, path, value } of (file.encrypted?.values ?? []).toReversed()) {
      if (KEYWORDS.includes(String(path.at(-1)))) continue;
      const node = document === undefined ? undefined : documents[document]?.getIn(path, true);
      const range = yaml().isScalar(node) ? node.range : undefined;
      if (!yaml().isScalar(node) || !range || /\$[\w{$]|\{\{/.test(String(value))) {
        const source = { name: file.path, line: lines.linePos(range?.[0] ?? 0).line };
        const message = "talhelper changes this encrypted value, and the result cannot be written in clear";
        throw new ConfigError([{ source, message, fix: "write the value in the sops file as it is meant to end up" }]);
      }
      const source = { file: copy, key: path.map(String), ...(document && { document }) };
      const standIn = this.variables.keep(formatPath(path.slice(-2)).replace(/[[\]"]+/g, "."), String(value), source);
      const quote = node.type === "QUOTE_DOUBLE" ? '"' : node.type === "QUOTE_SINGLE" ? "'" : "";
      text =
        text.slice(0, range[0]) +
        quote +
        standIn +
        quote +
        (node.type?.startsWith("BLOCK") ? "\n" : "") +
        text.slice(range[1]);
    }
    return text;
  }
}

/** Where a value is kept that is all of a file, to the last byte. */
function wholeFile(file: string, text: string) {
  return { file, ...(/^.*\r?\n$/.test(text) && { keepLineBreak: true }) };
}
