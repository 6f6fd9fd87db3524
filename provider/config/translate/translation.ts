import { type Config, type Document, documentId, documentKind, type Target } from "../document";
import { equalValues, type Mapping, valueAt } from "../../core/value";
import type { Path } from "../../core/problem";
import type { Version } from "../../core/version";
import { contractOf } from "../generate/contract";
import { carry, carryFields } from "./carry";
import { isWorker } from "./fixups";
import { carryDocuments, lift, lower, type Lowered, withoutScalars } from "./lower";
import { readSettings, settingsIn, withoutValue, withSettings, withValue } from "./paths";
import { dotted, hasDocuments, type ConfigLookup, type Section } from "./section";
import { sectionsOf } from "./sections";
import { isBare, isSet } from "./values";

export interface TranslationTarget extends Target {
  /** The config contract. It decides which settings have documents. */
  readonly contract: Version;
  /** Gives the image of a component for which neither the settings nor a document name one. Default: none. */
  readonly kubernetesVersion?: string;
  /** Translates as Kapitan's generator does, also where that changes the meaning. Default: false. */
  readonly followsGenerator?: boolean;
}

/** A section that a classic patch has changed. */
export interface Changed {
  /** All of it as v1alpha1 has it, including what documents cannot say. */
  readonly settings: Mapping;
  readonly lowered: Lowered;
  readonly listsEveryLink: boolean;
  /** What its documents said afterwards. Where they now say otherwise, a later patch has changed them. */
  readonly lifted?: Mapping;
}

/** What one classic patch did. */
export interface Edit {
  readonly sections: readonly Section[];
  /** A view of those sections. */
  readonly before: Document;
  readonly after: Document;
  /**
   * The values that it names. A view cannot show a document patch's change to a section without a `lift`, so there a
   * value can look unchanged and still have to win.
   */
  readonly named?: Mapping;
  readonly listsEveryLink: boolean;
}

const NETWORK = dotted("machine.network");
const SHARED_PARENTS = ["machine.kubelet", "cluster.controlPlane"].map(dotted);

/**
 * A config that classic patches and document patches change in turn. It starts with its v1alpha1 document.
 *
 * A classic patch is applied to a `view`, in which documents are lifted back into v1alpha1. `absorb` then lowers each
 * changed section as it was before and after, and makes the difference in the real documents, so what only a document
 * can say survives. Until `settle`, even a section that has to stay in v1alpha1 has documents for patches to change.
 */
export class Translation {
  readonly machine: ConfigLookup;

  constructor(
    readonly config: Config,
    readonly target: TranslationTarget,
    readonly changed: ReadonlyMap<Section, Changed> = new Map(),
    /** The ids of the documents that the config started with, or that a document patch has named. */
    readonly given: ReadonlySet<string> = new Set(config.map(documentId)),
  ) {
    let byKind: Map<string, Document[]> | undefined;
    this.machine = {
      controlPlane: !isWorker(this.v1alpha1),
      listsEveryLink: false,
      followsGenerator: target.followsGenerator,
      kubernetesVersion: target.kubernetesVersion,
      documents: (kind) => (byKind ??= groupByKind(config)).get(kind) ?? [],
    };
  }

  get v1alpha1(): Document {
    return this.config[0] ?? {};
  }

  /** The sections that have documents on this machine. */
  get sections(): readonly Section[] {
    return sectionsOf(this.target.contract, this.machine.controlPlane);
  }

  /** After a patch of other documents, such as that with this id. */
  with(config: Config, id?: string): Translation {
    return new Translation(config, this.target, this.changed, id ? new Set(this.given).add(id) : this.given);
  }

  /** The v1alpha1 document with these sections in it, and what they use of others. */
  view(sections: readonly Section[] = this.sections): Document {
    const used = sections.flatMap(({ uses }) => Object.values(uses ?? {}));
    const isUsed = ({ fields }: Section) =>
      Object.values(fields).some((field) => used.some((path) => field.every((key, depth) => key === path[depth])));
    const all = used.length > 0 ? new Set([...sections, ...this.sections.filter(isUsed)]) : sections;
    let view = this.v1alpha1;
    for (const section of all) view = withSettings(view, section.fields, this.settingsOf(section));
    return view;
  }

  /** Takes over the change that a patch made to a view of its sections. */
  absorb({ sections, before, after, named = {}, listsEveryLink }: Edit): Translation {
    const isBlind = (section: Section) => !section.lift && this.changed.has(section);
    const touched = sections.filter(
      (section) => isBlind(section) || !equalValues(settingsIn(before, section), settingsIn(after, section)),
    );
    let v1alpha1 = carry(before, after, this.v1alpha1) as Document;
    let documents: Config = this.config.slice(1);
    const states = touched.map((section) => {
      const machine = {
        ...this.machine,
        controlPlane: !isWorker(after),
        listsEveryLink: listsEveryLink || this.changed.get(section)?.listsEveryLink === true,
      };
      const lowered = lower(section, settingsIn(after, section), machine, this.target);
      if (!lowered.undecided) {
        let seen = this.documentsIn(before, section);
        if (isBlind(section))
          seen = withoutScalars(seen, lower(section, settingsIn(named, section), machine, this.target).documents);
        documents = carryDocuments(section, seen, lowered.documents, documents);
      }
      for (const path of Object.values(section.fields)) v1alpha1 = withoutValue(v1alpha1, path);
      const settings = readSettings(after, section.fields);
      return [section, { settings, lowered, listsEveryLink: machine.listsEveryLink }] as const;
    });
    const { config, machine } = this.with([this.withEmptiesAsBefore(v1alpha1), ...documents]);
    const changed = new Map(this.changed);
    for (const [section, state] of states) changed.set(section, { ...state, lifted: lift(section, machine) });
    return new Translation(config, this.target, changed, this.given);
  }

  /** Even as `{}`, some sections clash with a document. 1.12 generates an empty network, which is to stay. */
  private withEmptiesAsBefore(v1alpha1: Document): Document {
    const isNew = (path: Path) => valueAt(this.v1alpha1, path) === undefined && isBare(valueAt(v1alpha1, path));
    const added = contractOf(this.target.contract).kubernetesDocuments ? SHARED_PARENTS.filter(isNew) : [];
    const result = added.reduce((rest, path) => withoutValue(rest, path), v1alpha1);
    const emptied = valueAt(this.v1alpha1, NETWORK) && !valueAt(result, NETWORK);
    return emptied && contractOf(this.target.contract).keepsEmptyNetwork ? withValue(result, NETWORK, {}) : result;
  }

  private settingsOf(section: Section): Mapping {
    const state = this.changed.get(section);
    const lifted = lift(section, this.machine) ?? {};
    const own = state?.settings ?? readSettings(this.v1alpha1, section.fields);
    return state || isSet(own) ? carryFields(state?.lifted ?? {}, lifted, own) : lifted;
  }

  /** The part of the real documents that a view shows. */
  private documentsIn(view: Document, section: Section): Config {
    if (this.changed.has(section)) {
      const lowered = lower(section, settingsIn(view, section), this.machine, this.target);
      if (!lowered.undecided) return lowered.documents;
    }
    const lifted = hasDocuments(this.machine, section) ? lift(section, this.machine) : undefined;
    if (!lifted) return [];
    const settings = { ...lifted, ...readSettings(view, section.uses) };
    return lower(section, settings, { ...this.machine, isLifted: true }, this.target).documents;
  }
}

function groupByKind(config: Config): Map<string, Document[]> {
  const groups = new Map<string, Document[]>();
  for (const document of config) {
    const kind = documentKind(document);
    if (!groups.get(kind)?.push(document)) groups.set(kind, [document]);
  }
  return groups;
}
