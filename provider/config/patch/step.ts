import type { Config, Target } from "../document";
import type { Path, Source } from "../../core/problem";
import type { Findings } from "../yaml/check";
import type { MapNode, Node } from "../yaml/node";

/** One `$patch: delete` below a document's root. */
export interface Deletion {
  /** The keys down to the field or entry, or to the list that has the item. */
  readonly path: readonly string[];
  /** For a list item: the first key beside the directive, and its value. */
  readonly item?: { readonly key: string; readonly value: Node };
  readonly source: Source;
}

interface Aimed {
  /** The id of the document that the step changes. */
  readonly document: string;
  readonly source: Source;
}

/** One document of a strategic patch. The deletions come first, then the body is merged. */
export interface StrategicStep extends Aimed {
  readonly format: "strategic";
  readonly kind: string;
  readonly deletesDocument?: boolean;
  readonly deletions: readonly Deletion[];
  /** Checked against the model, without directives, each scalar as Talos holds it. */
  readonly body?: MapNode;
}

export interface ReadOperation {
  readonly op: "add" | "remove" | "replace" | "move" | "copy" | "test";
  readonly path: string;
  readonly from?: string;
  readonly value?: Node;
  readonly source: Source;
}

/** RFC 6902 patches that follow one another. As in Talos, only their joint result must be a sound document. */
export interface OperationsStep extends Aimed {
  readonly format: "json6902";
  readonly operations: readonly ReadOperation[];
}

/** One document of an RFC 7386 patch. */
export interface MergeStep extends Aimed {
  readonly format: "merge";
  readonly body: MapNode;
}

/** A patch that a preview does not know yet, or that could not be read. */
export interface UnknownStep {
  readonly format: "unknown";
  readonly source: Source;
}

export type Step = StrategicStep | OperationsStep | MergeStep | UnknownStep;

/** What the steps of one run share. */
export interface Run extends Findings {
  readonly target: Target;
  /** An unknown step has passed, so what a later one misses may be there after all. */
  incomplete: boolean;
  /** The strategic steps so far. They know what plain data forgets: that a `1` was written `1.0`. */
  readonly merged: StrategicStep[];
}

export const startRun = (target: Target): Run => ({
  target,
  problems: [],
  warnings: [],
  incomplete: false,
  merged: [],
});

/** What one step did. */
export interface Change {
  readonly before: Config;
  readonly after: Config;
  /** The step as a whole. */
  readonly source: Source;
  /** Where the step names the value that is at `path` in `after`, if it does. */
  locate(documentId: string, path: Path): Source | undefined;
}
