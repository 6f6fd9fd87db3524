import { formatPath, type Path, type ProblemFields, type Source, messageOf } from "../core/problem";
import { conform, flag, listOf, mapOf, object, oneOf, suggestKey, text, textThat } from "../core/shape";
import { hasUnknown, isUnknown } from "../core/unknown";
import { isLabelValue, isQualifiedName } from "../config/validate/components";
import { UNINITIALIZED_TAINT } from "../clients/kubernetes/objects";
import { METADATA_KEYS, metadataField, TEMPLATE_FIELDS } from "./decisions/machine";
import { checkValues, OPERATORS, type SelectorExpression } from "./decisions/selector";
import { checkValue, TEMPLATE_SECTIONS, type TemplateSection, type Transformation } from "./decisions/transform";
import { compileTemplate, UnsupportedTemplateError } from "../core/template";

/** The upstream controller manager's `ccm-config.yaml`. */
export interface CloudConfig {
  /** Settings for every Node. Default: none. */
  global?: {
    /** The value of the label `node.cloudprovider.kubernetes.io/clustername`. Default: the talosconfig's `cluster`. */
    clusterName?: string;
    /** List a Node's IPv6 addresses first. Default: false. */
    preferIPv6?: boolean;
  };
  /** Changes to the Nodes that match, applied in order. Default: none. */
  transformations?: Transformation[];
}

export interface Findings {
  readonly errors: ProblemFields[];
  readonly warnings: ProblemFields[];
}

export interface CloudConfigContext {
  /** Whether the upstream controller manager will run it, with the whole of Go's templates. */
  readonly upstream?: boolean;
  /** How a file spells the scalar at `path`. */
  readonly spelling?: (path: Path) => string | undefined;
  readonly locate: (path: Path) => Source;
}

const GLOBAL = { clusterName: textThat(isLabelValue, "a label value"), preferIPv6: flag };
const EXPRESSION = object({ key: text, operator: oneOf(...OPERATORS), values: listOf(text) }, "key", "operator");
/** YAML reads `node-role.kubernetes.io/web:` as null, and upstream takes that for an empty value. */
const TEMPLATES = mapOf({ ...text, whenEmpty: "" });
const SHAPE = object({
  global: object(GLOBAL),
  transformations: listOf(
    object({
      name: text,
      nodeSelector: listOf(object({ matchExpressions: listOf(EXPRESSION) })),
      ...Object.fromEntries(TEMPLATE_SECTIONS.map((section) => [section, TEMPLATES])),
      features: object({ publicIPDiscovery: flag }),
    }),
  ),
});

const MANAGED_TAINTS = [
  ...["not-ready", "unreachable", "memory-pressure", "disk-pressure", "network-unavailable", "pid-pressure"].map(
    (name) => `node.kubernetes.io/${name}`,
  ),
  UNINITIALIZED_TAINT,
  "node.cloudprovider.kubernetes.io/shutdown",
];

/** Checks all that does not depend on a machine, so that a mistake shows before any Node waits on it. */
export function checkCloudConfig(data: unknown, context: CloudConfigContext, findings: Findings): CloudConfig {
  const into = (list: ProblemFields[]) => (path: Path, message: string, fix?: string) =>
    void list.push({ source: context.locate(path), path: formatPath(path) || undefined, message, fix });
  const [error, warn] = [into(findings.errors), into(findings.warnings)];
  // Earlier releases of the upstream controller manager had more global settings, which it now ignores.
  const report = (path: Path, message: string, fix?: string) =>
    (path[0] === "global" && path[1] !== undefined && !(path[1] in GLOBAL) ? warn : error)(path, message, fix);

  const known = findings.errors.length;
  const config = (conform(data, SHAPE, [], { report, spelling: context.spelling }) ?? {}) as CloudConfig;
  if (findings.errors.length > known) return config;

  const check = (path: Path, step: () => void) => {
    try {
      step();
    } catch (cause) {
      if (!(context.upstream && cause instanceof UnsupportedTemplateError)) error(path, messageOf(cause));
    }
  };
  const checkKey = (path: Path, key: string) => {
    if (!metadataField(key)) warn(path, `the platform metadata has no "${key}"`, suggestKey(key, METADATA_KEYS));
  };
  for (const [index, rule] of knownEntries<Transformation>(config.transformations)) {
    const base = ["transformations", Number(index)];
    for (const [path, expression] of expressionsOf(rule)) {
      check([...base, ...path], () => checkValues(expression));
      checkKey([...base, ...path, "key"], expression.key);
    }
    for (const section of TEMPLATE_SECTIONS) {
      for (const [key, template] of knownEntries<string>(rule[section])) {
        check([...base, section, key], () => checkEntry(section, key, template));
        if (section === "platformMetadata") checkKey([...base, section, key], key);
      }
    }
  }
  return config;
}

function checkEntry(section: TemplateSection, key: string, template: string): void {
  if (section !== "platformMetadata" && !isQualifiedName(key)) {
    throw new Error('the key is not a name of up to 63 characters, with an optional prefix such as "example.com/"');
  }
  if (section === "taints" && MANAGED_TAINTS.includes(key)) throw new Error("Kubernetes itself manages this taint");
  if (template.includes("{{")) compileTemplate(template, TEMPLATE_FIELDS);
  else checkValue(section, key, template);
}

function expressionsOf(rule: Transformation): [Path, SelectorExpression][] {
  return knownEntries<{ matchExpressions?: SelectorExpression[] }>(rule.nodeSelector).flatMap(([term, value]) =>
    knownEntries<SelectorExpression>(value.matchExpressions)
      .filter(([, expression]) => !hasUnknown(expression))
      .map(([index, expression]): [Path, SelectorExpression] => [
        ["nodeSelector", Number(term), "matchExpressions", Number(index)],
        expression,
      ]),
  );
}

/** The entries of a list or a map that a preview already knows. */
function knownEntries<T>(collection: Record<string, T> | T[] | undefined): [string, T][] {
  if (typeof collection !== "object") return [];
  return Object.entries<T>(collection).filter(([key, value]) => !isUnknown(key) && !isUnknown(value));
}
