import { documentKind, V1ALPHA1, type Config, type Document, type Target } from "../document";
import { checkTarget } from "../model/availability";
import { documentType } from "../model/kinds";
import { ConfigError, type Path, type Source } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import { buildStruct, discardedSection, withoutKey } from "./build";
import { checkDocument, identify, type Findings } from "./check";
import { nodeFromObject } from "./from-object";
import { isNullNode, nearestSource, type Node, nodeAt } from "./node";
import { readNodes } from "./read";
import { unencrypted } from "./sops";

export interface LoadedConfig {
  readonly config: Config;
  /** The place of a value in the text, or of the closest thing above it. */
  readonly locate: (documentId: string, path: Path) => Source | undefined;
  /** Whether the text has a value there. `config` lacks empty lists and maps, as Talos leaves them out on writing. */
  readonly isWritten: (documentId: string, path: Path) => boolean;
}

/** A whole document from its node. `undefined` if it is not one, and then `findings` says why. */
export function loadDocument(
  root: Node,
  target: Target,
  findings: Findings,
): { id: string; document: Document } | undefined {
  const identity = identify(root, findings);
  const checked = identity && root.kind === "map" ? checkDocument(root, identity, target, findings) : undefined;
  if (!identity || !checked) return undefined;
  const document = buildStruct(documentType(identity.kind), checked, target.osVersion);
  return { id: identity.id, document: withoutKey(document, discardedSection(identity.kind, document)) };
}

export function v1alpha1First(documents: Config): Config {
  const index = documents.findIndex((document) => documentKind(document) === V1ALPHA1);
  return index > 0 ? [...documents.slice(index, index + 1), ...documents.toSpliced(index, 1)] : documents;
}

/** `loadConfig`, with the way back from a value to its line. */
export function readConfig(text: string, target: Target, sourceName = "config"): LoadedConfig {
  checkTarget(target);
  const findings: Findings = { problems: [], warnings: [], isVerbatim: true };
  const roots = new Map<string, Node>();
  const documents: Document[] = [];
  for (const root of unencrypted(readNodes(text, sourceName, findings.problems))) {
    const loaded = loadDocument(root, target, findings);
    if (!loaded) continue;
    const first = roots.get(loaded.id);
    if (first && !isUnknown(loaded.id)) {
      const message = `duplicate document: the first is on line ${first.source.line}`;
      findings.problems.push({ source: root.source, document: loaded.id, message, fix: "join the two" });
    }
    roots.set(loaded.id, root);
    documents.push(loaded.document);
  }
  if (findings.problems.length > 0) throw new ConfigError(findings.problems);
  if (documents.length === 0) throw new ConfigError([{ source: { name: sourceName }, message: "the config is empty" }]);
  return {
    config: v1alpha1First(documents),
    locate: (id, path) => {
      const root = roots.get(id);
      return root && nearestSource(root, path);
    },
    isWritten: (id, path) => {
      const root = roots.get(id);
      const node = root && nodeAt(root, path);
      return node !== undefined && !isNullNode(node);
    },
  };
}

/** Reads a machine config as Talos does. */
export function loadConfig(text: string, target: Target, sourceName?: string): Config {
  return readConfig(text, target, sourceName).config;
}

/** Checks plain data against the model, and shapes it as Talos would write it. */
export function toDocument(data: unknown, target: Target, sourceName = "document"): Document {
  checkTarget(target);
  const findings: Findings = { problems: [], warnings: [] };
  const loaded = loadDocument(nodeFromObject(data, { name: sourceName }, findings.problems), target, findings);
  if (!loaded || findings.problems.length > 0) throw new ConfigError(findings.problems);
  return loaded.document;
}
