import { V1ALPHA1, type Target } from "../document";
import { isAvailable, passesUnknown } from "../model/availability";
import { documentType, KINDS } from "../model/kinds";
import { strings, string, uint8, type ScalarType, type StructType, type Type } from "../model/types";
import { formatPath, type ProblemFields, type Source } from "../../core/problem";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { atLeast } from "../../core/version";
import { releaseOf } from "../release";
import { JS_COMMENT, NO_BREAK_SPACE, tooNew, unknownField, unknownKind, type Advice } from "./advice";
import { asDecoded, type Decoder, decoderOf, freeFormAsDecoded, newRefusal } from "./decoder";
import { describeNode, isNullNode, isUnknownNode, textAt, toData } from "./node";
import type { ListNode, MapNode, Node, ScalarNode } from "./node";
import { describeScalar, firstMinorWith, readScalar, scalarFix } from "./scalars";

export interface Findings {
  readonly problems: ProblemFields[];
  readonly warnings: ProblemFields[];
  /** The text is a whole config, which Talos may get as it is. A patch's values reach it as we write them. */
  readonly isVerbatim?: boolean;
}

/** Which document a map is. */
export interface Identity {
  readonly kind: string;
  readonly id: string;
}

/** Go holds these scalars in structs, and so reads `{}` as an empty one. */
const STRUCTS_IN_GO: readonly Type["kind"][] = [
  "cel",
  "byteSize",
  "byteSizeOrPercent",
  "address",
  "addressPort",
  "prefix",
];

const V1ALPHA1_KEYS = ["machine", "cluster", "debug", "persist"];

/** Tells the document by its header. Whether the OS has that kind is for `checkDocument` to say. */
export function identify(root: Node, { problems }: Findings): Identity | undefined {
  const refuse = (message: string, fix?: string, key?: string) => {
    const source = (key && root.kind === "map" && root.entries.get(key)?.source) || root.source;
    problems.push({ source, path: key, message, fix });
    return undefined;
  };
  // With no space after its colons, JSON below such a comment is one plain text to YAML.
  if (root.kind === "scalar" && typeof root.value === "string" && JS_COMMENT.pattern.test(root.value))
    return refuse(JS_COMMENT.advice.message, JS_COMMENT.advice.fix);
  if (root.kind !== "map") return refuse(`expected a config document, which is a map, but found ${describeNode(root)}`);
  const kind = textAt(root, "kind");
  const apiVersion = textAt(root, "apiVersion");
  if (!kind) {
    if (V1ALPHA1_KEYS.some((key) => root.entries.has(key))) return { kind: V1ALPHA1, id: V1ALPHA1 };
    if (apiVersion) return refuse("the document has an apiVersion but no kind", "add its kind", "kind");
    const [first] = [...root.entries.keys()].filter((key) => key !== "version");
    if (first === undefined && root.entries.get("version")?.kind !== "map")
      return refuse("the document has neither a kind nor a machine or cluster section");
    if (first === "op") return refuse("an RFC 6902 patch is a list of operations", 'start each with "- op:"');
    // The checker will name each stray key, and where it belongs.
    return { kind: V1ALPHA1, id: V1ALPHA1 };
  }
  if (kind === V1ALPHA1) return refuse("the v1alpha1 document has no kind", "remove kind and apiVersion", "kind");
  if (!apiVersion) return refuse(`the ${kind} document has no apiVersion`, "add apiVersion: v1alpha1", "apiVersion");
  const name = textAt(root, "name");
  return { kind, id: name ? `${kind}/${name}` : kind };
}

/**
 * Checks a document against the model. What comes back has only the sound parts, with each scalar as Talos holds it.
 * It is `undefined` if the OS has no such kind.
 */
export function checkDocument(
  root: MapNode,
  { kind, id }: Identity,
  target: Target,
  findings: Findings,
): MapNode | undefined {
  const type = documentType(kind);
  const refuse = (key: string, advice: Advice) => {
    findings.problems.push({ source: root.entries.get(key)?.source, document: id, path: key, ...advice });
    return undefined;
  };
  if (!passesUnknown(target)) {
    const apiVersion = textAt(root, "apiVersion");
    if (!KINDS.has(kind)) return refuse("kind", unknownKind(kind));
    if (type.since && !isAvailable(type, target.osVersion))
      return refuse("kind", tooNew(kind, type.since, target.osVersion));
    if (kind !== V1ALPHA1 && apiVersion !== "v1alpha1" && !isUnknown(apiVersion)) {
      refuse("apiVersion", { message: `${kind} has no version "${apiVersion}"`, fix: "write apiVersion: v1alpha1" });
    }
  }
  return new Checker(type, id, target, findings).struct(type, root);
}

class Checker {
  private readonly path: (string | number)[] = [];
  private readonly decoder: Decoder;

  constructor(
    private readonly root: StructType,
    private readonly document: string,
    private readonly target: Target,
    private readonly findings: Findings,
  ) {
    this.decoder = decoderOf(target.osVersion);
  }

  struct(type: StructType, node: MapNode): MapNode {
    const os = this.target.osVersion;
    const entries = new Map<string, Node>();
    for (const [key, child] of node.entries) {
      const field = type.fields.get(key);
      const place = child.keySource ?? child.source;
      this.path.push(key);
      let checked: Node | undefined;
      if (!field) {
        if (key !== "$patch" && (passesUnknown(this.target) || isUnknown(key))) checked = child;
        else this.refuse(place, unknownField(key, type, this.path.slice(0, -1), this.root, os));
      } else if (field.since && !isAvailable(field, os)) {
        this.refuse(place, tooNew("this field", field.since, os, field.backport));
      } else checked = this.check(field, child);
      if (checked) entries.set(key, checked);
      this.path.pop();
    }
    return { ...node, entries };
  }

  private check(type: Type, given: Node): Node | undefined {
    const node = given.kind === "scalar" ? asDecoded(type, given, this.decoder) : given;
    if (isNullNode(node) || isUnknownNode(node)) return node;
    switch (type.kind) {
      case "any":
        return freeFormAsDecoded(node, this.decoder);
      case "struct":
        return node.kind === "map" ? this.struct(type, node) : this.misshapen("a map", node);
      case "map":
        return node.kind === "map" ? this.map(type.item, node) : this.misshapen("a map", node);
      case "list":
        return node.kind === "list" ? this.list(type.item, node) : this.misshapen("a list", node);
      case "argument":
        if (node.kind !== "list" || releaseOf(this.target.osVersion).argumentLists) {
          return this.check(node.kind === "list" ? strings : string, node);
        }
        return this.refuse(node.source, {
          ...tooNew("a list of values for one argument", { major: 1, minor: 13 }, this.target.osVersion),
          fix: "give one string, such as the values joined by commas",
        });
      default:
        if (node.kind === "scalar") return this.scalar(type, node);
        if (!this.decoder.readsCollectionsAsText) return this.misshapen(describeScalar(type), node);
        if (node.kind === "map" && node.entries.size === 0 && STRUCTS_IN_GO.includes(type.kind)) {
          return { kind: "scalar", value: "", text: "", source: node.source };
        }
        if (node.kind === "list" && type.kind === "hardwareAddress") return this.bytes(node);
        return this.misshapen(describeScalar(type), node);
    }
  }

  private child(step: string | number, type: Type, node: Node): Node | undefined {
    this.path.push(step);
    const checked = this.check(type, node);
    this.path.pop();
    return checked;
  }

  private map(item: Type, node: MapNode): MapNode {
    const entries = new Map<string, Node>();
    for (const [key, child] of node.entries) {
      const odd = node.oddKeys?.get(key);
      if (odd?.value === null) {
        this.warn(odd.source, {
          message: `Talos reads the key "${key}" as null, and drops the entry`,
          fix: "quote the key",
        });
        continue;
      }
      if (odd) this.refuseDate(odd);
      const checked = this.child(key, item, child);
      if (checked) entries.set(key, checked);
    }
    return { ...node, entries };
  }

  private list(item: Type, node: ListNode): ListNode {
    const items: Node[] = [];
    for (const [index, child] of node.items.entries()) {
      const checked = this.child(index, item, child);
      if (checked && (item.pointer || !isNullNode(checked))) items.push(checked);
      else if (checked)
        this.warn(child.source, { message: "Talos skips a list item that is null", fix: "remove the item" });
    }
    return { ...node, items };
  }

  /** Go holds a hardware address as a list of bytes, and so reads that form too. */
  private bytes(node: ListNode): ScalarNode {
    const bytes = this.list(uint8, node).items.map(toData);
    const text = bytes.some(isUnknown)
      ? UNKNOWN
      : bytes.map((byte) => Number(byte).toString(16).padStart(2, "0")).join(":");
    return { kind: "scalar", value: text, text, source: node.source };
  }

  private scalar(type: ScalarType, node: ScalarNode): Node | undefined {
    const refusal = newRefusal(type, node, this.decoder);
    if (refusal) return this.refuse(node.source, refusal);
    if (type.kind === "string") this.refuseDate(node);
    const value = readScalar(type, node);
    if (value === undefined) {
      if (type.kind === "enum" && passesUnknown(this.target)) return { ...node, value: node.text };
      const hidden = type.secret || type.kind === "base64" || (type.kind === "url" && /[@?]/.test(node.text));
      if (hidden) return this.refuse(node.source, { message: `expected ${describeScalar(type)}` });
      const quoted = typeof node.value === "string" ? `"${node.text}"` : node.text;
      const found = /^.{0,200}$/.test(node.text) ? quoted : describeNode(node);
      const message = `expected ${describeScalar(type)}, but found ${found}`;
      return this.refuse(node.source, { message, fix: scalarFix(type, node) });
    }
    const minor = firstMinorWith(type, String(value));
    if (minor && !atLeast(this.target.osVersion, minor)) {
      return this.refuse(node.source, tooNew(`"${node.text}"`, { major: 1, minor }, this.target.osVersion));
    }
    if (typeof value === "number") this.warnOfNumber(type, node, value);
    return value === node.value ? node : { ...node, value };
  }

  private refuseDate({ form, source }: ScalarNode): void {
    if (form !== "date" || !this.findings.isVerbatim || this.decoder.readsDatesAsText) return;
    this.refuse(source, { message: "expected a string, but found a date", fix: "quote it" });
  }

  private warnOfNumber(type: ScalarType, { source, text, value: written }: ScalarNode, value: number): void {
    // 420 and 493 are how JSON spells 0o644 and 0o755, so only numbers that make no sense as decimals are suspect.
    if (type.kind === "fileMode" && /^(400|44[04]|5[05]0|555|[124]?[67][0-7]{2})$/.test(text)) {
      this.warn(source, {
        message: `${text} is decimal, and means mode 0o${value.toString(8)}`,
        fix: `write 0o${text}`,
      });
    } else if (type.kind === "int" && written !== value) {
      this.warn(source, { message: `Talos cuts ${text} down to ${value}`, fix: "write a whole number" });
    }
  }

  private misshapen(expected: string, node: Node): undefined {
    let fix: string | undefined;
    if (node.kind === "scalar" && NO_BREAK_SPACE.pattern.test(node.text)) fix = NO_BREAK_SPACE.fix;
    else if (expected === "a list") fix = 'start each item with "- ", or put the items in [ ]';
    else if (expected === "a map" && node.kind === "list") fix = 'write key: value pairs, without "- "';
    else if (expected === "a string" && node.kind === "map") fix = "quote it, or start several lines of text with |";
    return this.refuse(node.source, { message: `expected ${expected}, but found ${describeNode(node)}`, fix });
  }

  private refuse(source: Source, advice: Advice): undefined {
    this.findings.problems.push({ source, document: this.document, path: formatPath(this.path), ...advice });
    return undefined;
  }

  private warn(source: Source, advice: Advice): void {
    this.findings.warnings.push({ source, document: this.document, path: formatPath(this.path), ...advice });
  }
}
