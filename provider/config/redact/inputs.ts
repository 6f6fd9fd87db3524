import { getOwn, isMapping } from "../../core/value";
import { hostOf } from "../generate/v1alpha1";
import { memoize } from "../../core/memoize";
import { ConfigError, type Path } from "../../core/problem";
import { UNKNOWN } from "../../core/unknown";
import { sizeTerm } from "../translate/selectors";
import { decodeText, type Node } from "../yaml";
import { readNodes } from "../yaml/read";
import { ANY_KEY, Marks, under } from "./marks";
import { HEADER_FIELDS } from "./masker";
import { vocabulary } from "./vocabulary";

/** A part of a program's input that is secret, with all that it holds. */
export interface SecretInput {
  /** From the root of the render options or of the inventory, such as `["patches", 0, "machine", "env"]`. */
  readonly path: Path;
  readonly value: unknown;
}

/** The keys under which the value of an option or of a translated field lands, where they are not its own name. */
const LANDS_UNDER: Readonly<Record<string, readonly string[]>> = {
  additionalSans: ["certSANs", "certExtraSANs"],
  allowSchedulingOnControlPlanes: ["allowSchedulingOnMasters"],
  apiServerPort: ["localAPIServerPort", "apiPort"],
  clusterDiscovery: ["enabled"],
  disableSearchDomain: ["disableDefault"],
  kernelArgs: ["extraKernelArgs"],
  kubespan: ["enabled"],
  localEnabled: ["enabled"],
};

export function marksOfInputs(inputs: readonly SecretInput[]): Marks {
  const collector = new Collector();
  for (const { path, value } of inputs) collector.visit(value, path);
  return collector.marks;
}

class Collector {
  readonly marks = new Marks();
  private readonly ancestors = new Set<unknown>();

  visit(value: unknown, path: Path): void {
    if (value === undefined || value === null || (isBundle(path) && path.at(-1) === "crt")) return;
    if (typeof value === "string" && isKeyword(path)) this.keyword(value);
    else if (value instanceof Uint8Array || (typeof value === "string" && holdsDocuments(path))) this.text(value, path);
    else if (typeof value === "object") this.container(value, path);
    else if (isScalar(value)) this.leaf(String(value), path);
  }

  private container(value: object, path: Path): void {
    // Rendering refuses a cycle, and nesting this deep.
    if (this.ancestors.has(value) || this.ancestors.size > 200) return;
    this.ancestors.add(value);
    if (Array.isArray(value)) value.forEach((item, index) => this.visit(item, [...path, index]));
    else if (isMapping(value) && isOperation(path) && typeof value.op === "string") {
      this.keyword(value.op);
      this.pointer(value.from);
      this.visit(value.value, ["operation", ...this.pointer(value.path)]);
    } else {
      for (const [key, child] of Object.entries(value)) {
        if (!isBundle(path)) this.key(key, path);
        this.visit(child, [...path, key]);
      }
    }
    this.ancestors.delete(value);
  }

  private leaf(text: string, path: Path): void {
    const key = lastKey(path);
    const inOperation = isOperation(path.slice(0, -1));
    if (inOperation && (key === "path" || key === "from")) this.pointer(text);
    // Where an operation's value lands, only its pointer says, and that is not at hand.
    const keys = inOperation && key === "value" ? [ANY_KEY] : [key, ...(getOwn(LANDS_UNDER, key) ?? [])];
    this.marks.addValue(text, keys);
    if (key === "clusterEndpoint") this.marks.addValue(hostOf(text) ?? "", ["certSANs"]);
    // A mirror's login and its CA are filed under its host.
    const host = text.includes("://") && URL.canParse(text) && new URL(text).host;
    if (host) this.marks.keys.add(under(ANY_KEY, host));
    // Translation writes `disabled` as its opposite, and a disk selector's size as bytes.
    if (key === "disabled") this.marks.addValue(String(!/^(true|yes|y|on)$/i.test(text)), ["enabled"]);
    if (key === "size") this.marks.addValue(/\d+u$/.exec(sizeTerm(text) ?? "")?.[0] ?? "");
    if (key === "ip") this.marks.addValue(text.replace(/\/\d+$/, ""));
  }

  /** A word that means something to Talos or to us is no secret. Any other is, and an error would quote it. */
  private keyword(word: string): void {
    if (!vocabulary().keywords.has(word)) this.marks.quotable.add(word);
  }

  private text(content: string | Uint8Array, path: Path): void {
    if (content === UNKNOWN) return;
    try {
      const text = typeof content === "string" ? content : decodeText(content);
      this.marks.quotable.add(text);
      for (const document of documentsOf(text)) this.visit(document, typeof document === "string" ? [] : path);
    } catch (error) {
      // Rendering fails on this text too, with a message that gives a line and quotes nothing.
      if (!(error instanceof ConfigError)) throw error;
    }
  }

  /** A key that is also the name of a field counts only where it was written. */
  private key(key: string, path: Path): void {
    const isField = vocabulary().fieldNames.has(key);
    this.marks.keys.add(under(isField ? lastKey(path) || "\0" : ANY_KEY, key));
    if (!isField) this.marks.quotable.add(key);
  }

  /** Marks the keys that a JSON pointer names, and returns them. */
  private pointer(pointer: unknown): Path {
    const steps = typeof pointer === "string" ? pointer.split("/").slice(1) : [];
    const keys = steps
      .filter((step) => !/^(-?\d+|-)$/.test(step))
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    keys.forEach((key, index) => this.key(key, keys.slice(0, index)));
    for (const step of steps) if (step.includes("~")) this.marks.quotable.add(step);
    return keys;
  }
}

/** Faults that leave the text readable are ignored, since the messages about them name its keys. */
const documentsOf = memoize((text) => readNodes(text, "", []).map(bothSpellings));

/** Plain data, in which a scalar such as `0x10` is a list of its text and its value: a field may take either. */
function bothSpellings(node: Node): unknown {
  if (node.kind === "list") return node.items.map(bothSpellings);
  if (node.kind === "map")
    return Object.fromEntries([...node.entries].map(([key, item]) => [key, bothSpellings(item)]));
  return node.value === null || String(node.value) === node.text ? node.value : [node.text, node.value];
}

const isScalar = (value: unknown): value is string | number | bigint | boolean =>
  ["string", "number", "bigint", "boolean"].includes(typeof value);

const lastKey = (path: Path) => path.findLast((step) => typeof step === "string") ?? "";

/** Whether the value at `path` is a whole patch, or `data`. */
function holdsDocuments(path: Path): boolean {
  const last = path.at(-1);
  if (typeof last === "number") return /^(p|controlPlaneP|workerP|finalP)atches$/.test(String(path.at(-2)));
  return (
    (last === "data" && path.length === (path[0] === "nodes" ? 3 : 1)) ||
    (last === "patch" && holdsDocuments(path.slice(0, -1)))
  );
}

/** Whether the value at `path` is an item of a patch that is a list. */
const isOperation = (path: Path) => typeof path.at(-1) === "number" && holdsDocuments(path.slice(0, -1));

const isBundle = (path: Path) => path[0] === "secrets";

/** Whether the value at `path` says what kind of document or patch it is in. */
function isKeyword(path: Path): boolean {
  const [key, parent] = [path.at(-1), path.slice(0, -1)];
  if (key === "$patch") return true;
  return [...HEADER_FIELDS, "format"].includes(String(key)) && (holdsDocuments(parent) || isOperation(parent));
}
