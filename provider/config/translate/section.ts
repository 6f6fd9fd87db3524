import { type Config, type Document, documentId } from "../document";
import { equalValues } from "../../core/value";
import { componentImages } from "../generate/kubernetes-defaults";
import type { Path } from "../../core/problem";
import { compact, type Fields, isSet, type Maybe } from "./values";

/** A section's v1alpha1 values, under the keys of its `fields` and `uses`. */
export type SectionSettings = Fields;

/** v1alpha1 fields that move into documents together, or stay together. */
export interface Section {
  /** What messages call it. */
  readonly name: string;
  /** The first contract, as a minor version, that has the documents. */
  readonly since: number;
  /** The first contract in which another section has its fields. */
  readonly until?: number;
  /** The fields that it takes out of v1alpha1. */
  readonly fields: Readonly<Record<string, Path>>;
  /** Another section's fields, which its documents repeat. */
  readonly uses?: Readonly<Record<string, Path>>;
  readonly kinds: readonly string[];
  /** Workers may not have the documents. They ignore the fields, so there the fields stay as they are. */
  readonly controlPlaneOnly?: boolean;
  /** The kinds that Talos refuses beside the fields. */
  readonly clashes?: readonly string[];
  /** The kinds whose mere presence changes what the machine does, so that `lower` asks who brought them in. */
  readonly decisiveKinds?: readonly string[];
  /** Why it has to stay because of what else stays in v1alpha1, if it has to. */
  readonly heldBy?: (v1alpha1: Document) => string | undefined;
  /** Its documents may hold more than it puts there, so it owns only its own fields of them. */
  readonly sharesDocuments?: boolean;
  /** The kind whose documents take effect in their order. */
  readonly ordered?: string;
  /** What the documents say, as v1alpha1 would. Leaves out what only a document can say. */
  lift?(machine: ConfigLookup): SectionSettings | undefined;
  lower(settings: SectionSettings, out: Lowering, machine: ConfigLookup): void;
}

/** The machine whose config is being translated. */
export interface ConfigLookup {
  readonly controlPlane: boolean;
  /** The interfaces were given as one whole list, as an inventory gives them, so the list names every link in use. */
  readonly listsEveryLink: boolean;
  /** The result is to be that of Kapitan's generator, also where that means something else than the settings did. */
  readonly followsGenerator?: boolean;
  /** The settings were lifted from the documents, and no classic patch has changed them. */
  readonly isLifted?: boolean;
  /** All patches have been applied, so the documents hold nothing that is about to be replaced. */
  readonly isFinal?: boolean;
  /** In the final config, `data` or a document patch has added, changed or deleted a document of its `decisiveKinds`. */
  readonly hasOwnDocuments?: boolean;
  readonly kubernetesVersion?: string;
  /** Its documents of this kind, as they are now. */
  documents(kind: string): Config;
}

export const first = (machine: ConfigLookup, kind: string): Document | undefined => machine.documents(kind)[0];

export const hasDocuments = (machine: ConfigLookup, { kinds }: Section) => kinds.some((kind) => first(machine, kind));

/** For settings that name no image. A patch that replaces a whole section does not mean to unpin the version. */
export function pinnedImage(
  machine: ConfigLookup,
  kind: string,
  component: keyof ReturnType<typeof componentImages>,
): Maybe {
  const { kubernetesVersion } = machine;
  return first(machine, kind)?.image ?? (kubernetesVersion && componentImages({ kubernetesVersion })[component]);
}

export const dotted = (path: string): Path => path.split(".");

/** `path` starts with a key of the section's `fields`. */
export interface Remark {
  readonly path: Path;
  readonly message: string;
  readonly fix?: string;
  /** The user has nothing to change, so it gets no warning. */
  readonly quiet?: boolean;
}

/** What a section makes of its settings. */
export class Lowering {
  readonly documents: Document[] = [];
  readonly warnings: Remark[] = [];
  /** Why the section has to stay in v1alpha1. The documents are then as much of it as documents can say. */
  kept?: Remark;
  /** The settings that stay in v1alpha1 beside the documents. */
  rest: SectionSettings = {};
  private readonly byId = new Map<string, Document>();

  emit(kind: string, fields: Fields): void {
    const document = { apiVersion: "v1alpha1", kind, ...compact(fields) };
    const id = documentId(document);
    const twin = this.byId.get(id);
    if (twin === undefined) {
      this.byId.set(id, document);
      this.documents.push(document);
    } else if (!equalValues(twin, document)) {
      this.keep([], `two entries would both become the document ${id}`);
    }
  }

  /** Like `emit`, but no fields make no document. */
  emitIfSet(kind: string, fields: Fields): void {
    if (Object.values(fields).some(isSet)) this.emit(kind, fields);
  }

  /** `name`, or with a number added if a document of this kind has that name. */
  freeName(kind: string, name: string): string {
    let candidate = name;
    for (let count = 2; this.byId.has(`${kind}/${candidate}`); count++) candidate = `${name}-${count}`;
    return candidate;
  }

  keep(path: Path, message: string, fix?: string): void {
    this.kept ??= { path, message, fix };
  }

  /** Keeps the section if any of these fields, which no document has, is set. */
  keepIfSet(path: Path, fields: Fields): void {
    for (const [key, value] of Object.entries(fields)) {
      if (isSet(value)) this.keep([...path, key], "no document has this setting");
    }
  }

  warn(path: Path, message: string, fix?: string): void {
    this.warnings.push({ path, message, fix });
  }
}
