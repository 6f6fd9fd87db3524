import { type Config, documentKind, V1ALPHA1 } from "../document";
import { isUnknown } from "../../core/unknown";
import type { Version } from "../../core/version";
import { Field, type Finding } from "./field";
import { type Questions, questionsOf } from "./questions";

export const MODES = ["metal", "cloud", "container", "metal-agent"] as const;

/** Where the node runs. Only `metal` installs to a disk, and `container` needs the host's DNS. */
export type Mode = (typeof MODES)[number];

/** The rules of one kind of document. */
export type DocumentRule = (document: Field, context: Context) => void;

export type DocumentRules = Readonly<Record<string, DocumentRule>>;

/** The whole config, as rules see it. */
export class Context {
  readonly findings: Finding[] = [];
  /** Every document whose kind is known. */
  readonly documents: Field[] = [];
  /** Empty, if the config has none. */
  readonly v1alpha1: Field;
  /** Both false while the machine type is unknown or invalid, or there is no `machine`. */
  readonly isControlPlane: boolean;
  readonly isWorker: boolean;
  /** What this release checks or allows. A rule that differs between releases asks here, by name. */
  readonly release: Questions;
  private readonly byKind = new Map<string, Field[]>();
  private readonly hasUnknownDocument: boolean = false;

  constructor(
    config: Config,
    readonly os: Version,
    readonly mode: Mode,
  ) {
    this.release = questionsOf(os);
    for (const document of config) {
      if (isUnknown(document) || isUnknown(document.kind)) {
        this.hasUnknownDocument = true;
        continue;
      }
      const [kind, field] = [documentKind(document), Field.root(document, this.findings)];
      this.documents.push(field);
      if (!this.byKind.get(kind)?.push(field)) this.byKind.set(kind, [field]);
    }
    this.v1alpha1 = this.first(V1ALPHA1) ?? Field.root({}, this.findings);
    const machine = this.v1alpha1.get("machine");
    this.isControlPlane = machine.get("type").is("controlplane", "init");
    this.isWorker = machine.present && machine.get("type").is("worker", "join", "");
  }

  all(kind: string): readonly Field[] {
    return this.byKind.get(kind) ?? [];
  }

  first(kind: string): Field | undefined {
    return this.all(kind)[0];
  }

  /** Whether the config is known to have no document of this kind. */
  lacks(kind: string): boolean {
    return !this.byKind.has(kind) && this.isComplete;
  }

  /** False while a whole document is unknown, since it may be any. */
  get isComplete(): boolean {
    return !this.hasUnknownDocument;
  }
}
