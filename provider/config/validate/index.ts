import { type Config, documentId, V1ALPHA1 } from "../document";
import { ConfigError, formatPath, formatSource, type Path, Problem, type Source } from "../../core/problem";
import type { Version } from "../../core/version";
import { Secrecy } from "../redact";
import { checkKnownBreakage } from "./breakage/index";
import { checkAcrossDocuments, checkIdentities } from "./config";
import { checkConflicts } from "./conflicts";
import { Context, type Mode, MODES } from "./context";
import { checkDocuments } from "./documents";
import type { Field, Finding } from "./field";
import { checkKubernetesImages } from "./images";
import { checkPlaceholders } from "./placeholders";

export { type Mode, MODES };

/** Where a user wrote a value. Undefined for one that was generated. */
export type Locate = (document: string, path: Path) => Source | undefined;

export interface ValidateOptions {
  /** The release whose rules apply. */
  readonly osVersion: Version;
  /** Default `metal`. */
  readonly mode?: Mode;
  /** Turns Talos's warnings about the v1alpha1 document into errors, as `talosctl validate --strict`. Default false. */
  readonly strict?: boolean;
  readonly locate?: Locate;
  /** For a config that reaches Talos as the text that it was read from, with its empty lists and maps. */
  readonly isWritten?: (document: string, path: Path) => boolean;
  /** Also refuse configs that `talosctl validate` passes but that are known to break a node. Default true. */
  readonly knownBreakage?: boolean;
  /** Also refuse what a node refuses on apply although `talosctl validate` passes it. Default false. */
  readonly onNode?: boolean;
}

export interface Verdict {
  readonly errors: Problem[];
  readonly warnings: Problem[];
}

/** Every problem of a decoded config, except those that depend on a value that is not known yet. */
export function validate(config: Config, options: ValidateOptions): Verdict {
  const { osVersion, mode = "metal", strict = false, locate, knownBreakage = true, onNode = false } = options;
  if (!MODES.includes(mode)) {
    const message = `${JSON.stringify(mode)} is not a validation mode`;
    throw new ConfigError([{ path: "mode", message, fix: `use one of ${MODES.join(", ")}` }]);
  }

  const context = new Context(config, osVersion, mode);
  checkDocuments(context);
  checkConflicts(context, (path) => options.isWritten?.(V1ALPHA1, path) ?? false);
  checkAcrossDocuments(context);
  if (knownBreakage) checkKnownBreakage(context);
  if (knownBreakage) checkPlaceholders(context);
  checkKubernetesImages(context, { knownBreakage, onNode });

  const verdict: Verdict = { errors: [], warnings: [] };
  for (const finding of context.findings) {
    const isPromoted = strict && finding.severity === "warning" && documentId(finding.fields[0].document) === V1ALPHA1;
    verdict[finding.severity === "error" || isPromoted ? "errors" : "warnings"].push(toProblem(finding, locate));
  }
  return verdict;
}

/** Documents that claim one name. Talos finds these already when it loads or patches a config. */
export function nameClashes(config: Config, osVersion: Version, locate?: Locate): Problem[] {
  const context = new Context(config, osVersion, "metal");
  checkIdentities(context);
  return context.findings.map((finding) => toProblem(finding, locate));
}

/** Of a clash, the problem is placed at the side that a user wrote, and names the source of the other side too. */
function toProblem({ message, fix, fields }: Finding, locate: Locate | undefined): Problem {
  const written = fields.flatMap((field) => {
    const source = locate && sourceOf(field, locate);
    return source ? [{ field, source }] : [];
  });
  const [blamed, ...others] = written;
  const field = blamed?.field ?? fields[0];
  const other = others.find(({ source }) => formatSource(source) !== formatSource(blamed!.source));
  const secrecy = Secrecy.ofValues(fields);
  return new Problem({
    message: secrecy.scrub(message) + (other ? ` (see also ${formatSource(other.source)})` : ""),
    fix: secrecy.scrub(fix),
    document: documentId(field.document),
    path: formatPath(field.path) || undefined,
    source: blamed?.source,
  });
}

/** A missing field that no patch removed takes the source of the section it is missing from. */
function sourceOf(field: Field, locate: Locate): Source | undefined {
  const [id, path] = [documentId(field.document), field.path];
  // Nearly every patch writes in `machine` or `cluster`, so those say nothing of who is to blame.
  const section = field.empty && (id !== V1ALPHA1 || path.length > 2) ? field.parent : undefined;
  return locate(id, path) ?? (section && sourceOf(section, locate));
}
