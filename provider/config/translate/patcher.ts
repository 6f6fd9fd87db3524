import { type Config, type Document, documentKind, V1ALPHA1 } from "../document";
import type { Mapping } from "../../core/value";
import { applyStep, type Change, finishRun, History, type Patched, type Run, type Step } from "../patch";
import { formatPath, type Path, type ProblemFields, type Source } from "../../core/problem";
import { toData, toDocument } from "../yaml";
import { deletionsFirst, judgeDeletion } from "./deletions";
import { withImpliedFields, withNetworkSection, withoutControlPlaneSettings, withOwnCommandLine } from "./fixups";
import { originOf } from "./origin";
import { sectionsInReach } from "./reach";
import type { Section } from "./section";
import { links } from "./sections/links";
import { type Finding, settle } from "./settle";
import { Translation, type TranslationTarget } from "./translation";

/** A change to a translation that is not settled yet. */
interface Pending extends Pick<Change, "source" | "locate"> {
  readonly from: Translation;
  readonly to: Translation;
}

/** Applies the steps of patches in order, and translates those of the v1alpha1 document. */
export class ClassicPatcher {
  private translation: Translation;
  private pending: Pending[] = [];
  private readonly changes: Change[] = [];

  constructor(
    private readonly original: Config,
    private readonly target: TranslationTarget,
    private readonly run: Run,
  ) {
    this.translation = new Translation(original, target);
  }

  /** The config so far, as a classic patch would see it. */
  view(): Document {
    return this.translation.view();
  }

  applyAll(steps: readonly Step[], translate = true): void {
    for (const step of translate ? deletionsFirst(steps) : steps) this.apply(step, translate);
  }

  /** Without `translate`, a step of the v1alpha1 document is applied as Talos would apply it. */
  apply(step: Step, translate = true): void {
    const isClassic = step.format !== "unknown" && step.document === V1ALPHA1;
    const [first] = this.translation.config;
    const hasSections = first && documentKind(first) === V1ALPHA1 && this.translation.sections.length > 0;
    if (isClassic && translate && hasSections) return this.applyClassic(step);
    if (isClassic) this.settle();
    if (step.format === "strategic" && step.deletesDocument) {
      const { skip, warning } = judgeDeletion(step, this.translation);
      if (warning) this.run.warnings.push({ ...warning, source: step.source, document: step.document });
      if (skip) return;
    }
    const change = applyStep(this.translation.config, step, this.run);
    const named = step.format === "unknown" ? undefined : step.document;
    this.record(this.translation.with(change.after, named), step.source, (id, path) => change.locate(id, path));
  }

  finish(): Patched {
    this.settle();
    return finishRun(this.original, this.changes, this.run);
  }

  private applyClassic(step: Step): void {
    const from = this.translation;
    const sections = sectionsInReach(step, from.sections);
    const mergesLinks = step.format === "strategic" && sections.includes(links);
    const change = this.patchView(mergesLinks ? withNetworkSection(from.view(sections)) : from.view(sections), step);
    const [before = {}, patched = {}] = [change.before[0], change.after[0]];
    const { view, dropped } = withoutControlPlaneSettings(
      before,
      withOwnCommandLine(before, patched),
      this.target.contract,
    );
    for (const path of dropped) {
      const source = change.locate(V1ALPHA1, path) ?? step.source;
      const message = "is left out, since it is only for control planes";
      this.run.warnings.push({ source, document: V1ALPHA1, path: formatPath(path), message });
    }
    const named = "body" in step && step.body ? (toData(step.body) as Mapping) : undefined;
    let to = from.absorb({ sections, before, after: view, named, listsEveryLink: step.format === "merge" });
    // Settling does this, but only once a section has changed.
    if (to.changed.size === 0 && to.v1alpha1 !== patched)
      to = to.with(to.config.with(0, toDocument(to.v1alpha1, this.target)));
    this.record(to, step.source, (id, path) =>
      id === V1ALPHA1
        ? change.locate(id, path)
        : originOf(change, sections, { before: from.config, after: to.config }, id, path),
    );
  }

  /** Only a step that fails gets to see the fields that 1.11 spelt out, so that they stay out of other results. */
  private patchView(view: Document, step: Step): Change {
    const trial: Run = { ...this.run, problems: [], warnings: [] };
    const change = applyStep([view], step, trial);
    if (trial.problems.length > 0) return applyStep([withImpliedFields(view)], step, this.run);
    this.run.warnings.push(...trial.warnings);
    this.run.incomplete = trial.incomplete;
    return change;
  }

  private record(to: Translation, source: Source, locate: Change["locate"]): void {
    this.pending.push({ from: this.translation, to, source, locate });
    this.translation = to;
  }

  private settle(): void {
    const last = this.pending.at(-1);
    if (!last) return;
    const { config, staying, warnings, errors } = settle(last.to);
    this.changes.push(...this.pending.map((pending) => changeOf(pending, staying)));
    const unsettled = this.changes.at(-1)!;
    const history = () => new History(unsettled.after, this.changes);
    const placed = (finding: Finding) => problemOf(finding, history(), last.source);
    const [cause, ...others] = warnings.map(placed);
    if (cause) this.run.warnings.push(cause, ...others);
    this.run.problems.push(...errors.map(placed));
    if (config !== last.to.config) {
      const source = cause?.source ?? last.source;
      const before = staying.length > 0 ? unsettled.after : last.to.config.with(0, config[0]!);
      this.changes.push({ before, after: config, source, locate: () => undefined });
    }
    this.pending = [];
    this.translation = new Translation(config, this.target);
  }
}

/** The history shows the sections that end up in v1alpha1 as if they had been there all along. */
function changeOf({ from, to, source, locate }: Pending, staying: readonly Section[]): Change {
  const shown = (translation: Translation) => {
    let config = staying.length > 0 ? undefined : translation.config;
    return () => (config ??= translation.config.with(0, toDocument(translation.view(staying), translation.target)));
  };
  const [before, after] = [shown(from), shown(to)];
  return {
    get before() {
      return before();
    },
    get after() {
      return after();
    },
    source,
    locate,
  };
}

function problemOf({ document, path, message, fix }: Finding, history: History, fallback: Source): ProblemFields {
  const locate = (at: Path): Source =>
    history.locate(document, at) ?? (at.length > 0 ? locate(at.slice(0, -1)) : fallback);
  return { source: locate(path), document, path: formatPath(path) || undefined, message, fix };
}
