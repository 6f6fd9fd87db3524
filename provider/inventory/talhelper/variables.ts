import { Secrecy } from "../../config/redact";
import { nodeAt, readYaml, type Node } from "../../config/yaml";
import { resolvePlain } from "../../config/yaml/resolve";
import { readDotenv, type Assignment } from "../../core/dotenv";
import { ConfigError } from "../../core/problem";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { getOwn } from "../../core/value";
import { escapeReferences, referenceToValue, type ValueSource } from "../values";
import type { OutputFiles } from "./output";
import type { Project, ProjectFile } from "./project";
import { substitute } from "./substitute";

interface Kept {
  readonly name: string;
  readonly text: string;
  readonly source: ValueSource;
  readonly isSecret: boolean;
}

/** It counts as an unknown value, so it fits a field of any type. */
const STAND_IN = new RegExp(`${UNKNOWN}x(\\d+)x`, "g");
const SECRET_NAME = /secret|token|pass(word|wd|phrase)?(?![a-z])|key(?![a-z])|auth|credential/i;

/**
 * talhelper's variables. A public one is replaced by its text. One that has to stay where it is kept is replaced by a
 * stand-in, which `reveal` turns into its text and `toReferences` into the inventory's `${values.NAME}`.
 */
export class Variables {
  private readonly kept: Kept[] = [];
  private readonly assignments = new Map<string, Assignment & { file: ProjectFile }>();
  /** The variables of unencrypted files that have been written out, with their texts. */
  readonly written = new Map<string, string>();

  /** `secretNames` are variables of unencrypted files that are known to hold secrets. */
  constructor(
    private readonly project: Project,
    private readonly output: OutputFiles,
    private readonly secretNames: ReadonlySet<string>,
  ) {
    for (const file of project.envFiles) {
      for (const each of readDotenv(file.text, file.path)) this.assignments.set(each.name, { ...each, file });
    }
  }

  substitute(text: string, sourceName: string): string {
    return substitute(text, sourceName, (name) => this.lookUp(name));
  }

  /** The stand-in for a text that the inventory finds at `source`. */
  keep(wanted: string, text: string, source: ValueSource, isSecret = true): string {
    let index = this.kept.findIndex((other) => JSON.stringify(other.source) === JSON.stringify(source));
    if (index < 0) {
      const plain = wanted.replace(/[^\w.-]+/g, "-");
      const name = this.kept.some((other) => other.name === plain) ? `${plain}-${this.kept.length + 1}` : plain;
      index = this.kept.push({ name, text, source, isSecret }) - 1;
    }
    return standIn(index);
  }

  reveal(text: string): string {
    return text.replace(STAND_IN, (_, index: string) => this.kept[Number(index)]!.text);
  }

  /** As YAML would read the revealed text, so that a stand-in may be a number or a switch. */
  revealNode(node: Node): Node {
    if (node.kind === "list") return { ...node, items: node.items.map((item) => this.revealNode(item)) };
    if (node.kind === "map") {
      return {
        ...node,
        entries: new Map([...node.entries].map(([key, child]) => [this.reveal(key), this.revealNode(child)])),
      };
    }
    if (!isUnknown(node.value)) return node;
    const text = this.reveal(node.text);
    return { ...node, text, value: resolvePlain(text).value ?? text };
  }

  /** The way back from `reveal`, for secrets. */
  hide(text: string): string {
    const secrets = [...this.kept.entries()].filter(([, kept]) => kept.isSecret && kept.text !== "");
    const [index, found] =
      secrets.sort(([, a], [, b]) => b.text.length - a.text.length).find(([, kept]) => text.includes(kept.text)) ?? [];
    return found
      ? text
          .split(found.text)
          .map((part) => this.hide(part))
          .join(standIn(index!))
      : text;
  }

  withoutStandIns(text: string): string {
    return text.replace(STAND_IN, "");
  }

  toReferences(text: string): string {
    return escapeReferences(text).replace(STAND_IN, (_, index: string) =>
      referenceToValue(this.kept[Number(index)]!.name),
    );
  }

  /** The inventory's `values` section, for an inventory with this text. */
  sourcesFor(inventory: string): Record<string, ValueSource> {
    const used = this.kept.filter(({ name }) => inventory.includes(referenceToValue(name)));
    return Object.fromEntries(used.map(({ name, source }) => [name, source]));
  }

  /** The error without any secret that it quotes. */
  scrub(error: ConfigError): Error {
    const secrets = this.kept.filter(({ isSecret }) => isSecret).map(({ text }) => ({ path: [], value: text }));
    const shown = (text?: string) => text?.replace(STAND_IN, "[secret]");
    const problems = error.problems.map((each) => ({ ...each, message: shown(each.message)!, path: shown(each.path) }));
    return Secrecy.of(secrets).scrubError(new ConfigError(problems));
  }

  private lookUp(name: string): string | undefined {
    const assignment = this.assignments.get(name);
    if (!assignment) {
      const text = getOwn(this.project.environment, name);
      const isVersion = /^v?\d+\.\d+\.\d+$/.test(text ?? "") && /version/i.test(name);
      return text && this.keep(name, text, isVersion ? { env: name, secret: false } : { env: name }, !isVersion);
    }
    const { file, text, line } = assignment;
    const wasEncrypted = file.encrypted?.values.some(
      ({ path, document }) => document === undefined || path[0] === name,
    );
    if (text === "") return text;
    if (!wasEncrypted && !SECRET_NAME.test(name) && !this.secretNames.has(name)) {
      this.written.set(name, text);
      return text;
    }
    if (!file.path.endsWith(".env") && yamlText(file, name) !== text) {
      const message = `talhelper reads the secret ${name} otherwise than YAML does, so an inventory cannot refer to it`;
      const fix = "write it as NAME: text, with no variable, backslash or # in the text unless it is in single quotes";
      throw new ConfigError([{ source: { name: file.path, line }, message, fix }]);
    }
    return this.keep(name, text, {
      file: this.output.secretsIn(file),
      key: name,
      ...(!wasEncrypted && { secret: true }),
    });
  }
}

const standIn = (index: number) => `${UNKNOWN}x${index}x`;

function yamlText(file: ProjectFile, key: string): string | undefined {
  const root = readYaml(file.text, file.path)[0]?.root;
  const node = root && nodeAt(root, [key]);
  return node?.kind === "scalar" ? node.text : undefined;
}
