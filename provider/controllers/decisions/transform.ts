import type { PlatformMetadata, SystemInformation } from "../../clients/talos";
import { isLabelValue } from "../../config/validate/components";
import { formatPath, type Path, messageOf } from "../../core/problem";
import type { Taint } from "../../clients/kubernetes/objects";
import { compileTemplate } from "../../core/template";
import { metadataField, TEMPLATE_FIELDS, templateData } from "./machine";
import { type SelectorTerm, selects } from "./selector";

/** A rule of the cloud config. The values of its maps are Go templates, such as `{{ .Zone }}`. */
export interface Transformation {
  /** What messages call it. Default: none. */
  name?: string;
  /** Any term may match. Default: every machine. */
  nodeSelector?: SelectorTerm[];
  /** Labels for the Node. Default: none. */
  labels?: Record<string, string>;
  /** Annotations for the Node. Default: none. */
  annotations?: Record<string, string>;
  /** `Effect` or `value:Effect` by key. They are added at initialisation only. Default: none. */
  taints?: Record<string, string>;
  /** Overrides of the platform's metadata, except its hostname and platform. Default: none. */
  platformMetadata?: Record<string, string>;
  /** Switches for the Node. Default: none. */
  features?: {
    /** Look for public addresses on every link, whatever the platform. Default: false. */
    publicIPDiscovery?: boolean;
  };
}

export interface Transformed {
  metadata: PlatformMetadata;
  labels: Map<string, string>;
  annotations: Map<string, string>;
  taints: Map<string, Taint>;
  publicIPDiscovery: boolean;
}

export const TEMPLATE_SECTIONS = ["labels", "annotations", "taints", "platformMetadata"] as const;
export type TemplateSection = (typeof TEMPLATE_SECTIONS)[number];

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/** Applies each rule that matches, a later one over an earlier. All of them see the metadata as Talos gave it. */
export function transform(
  rules: readonly Transformation[],
  metadata: PlatformMetadata,
  system: SystemInformation | undefined,
): Transformed {
  const data = templateData(metadata, system);
  const result = untransformed(metadata);
  rules.forEach((rule, index) => {
    if (!at([index, "nodeSelector"], () => selects(rule.nodeSelector ?? [], metadata))) return;
    result.publicIPDiscovery = rule.features?.publicIPDiscovery ?? result.publicIPDiscovery;
    for (const section of TEMPLATE_SECTIONS) {
      for (const [key, source] of Object.entries(rule[section] ?? {})) {
        at([index, section, key], () => set(result, section, key, compileTemplate(source, TEMPLATE_FIELDS)(data)));
      }
    }
  });
  return result;
}

/** Throws when Kubernetes would refuse this value. */
export function checkValue(section: TemplateSection, key: string, value: string): void {
  if (section === "labels") checkLabelValue(value);
  if (section === "taints") toTaint(key, value);
}

function untransformed(metadata: PlatformMetadata): Transformed {
  const [labels, annotations, taints] = [
    new Map<string, string>(),
    new Map<string, string>(),
    new Map<string, Taint>(),
  ];
  return { metadata: { ...metadata }, labels, annotations, taints, publicIPDiscovery: false };
}

function set(result: Transformed, section: TemplateSection, key: string, value: string): void {
  checkValue(section, key, value);
  if (section === "taints") {
    result.taints.set(key, toTaint(key, value));
  } else if (section === "platformMetadata") {
    const field = metadataField(key);
    if (field === "spot") result.metadata.spot = value === "true";
    else if (field && field !== "hostname" && field !== "platform") result.metadata[field] = value.trim();
  } else {
    result[section].set(key, value);
  }
}

function toTaint(key: string, text: string): Taint {
  const [, value, effect = ""] = /^(?:([^:]*):)?([^:]*)$/.exec(text) ?? [];
  if (!EFFECTS.includes(effect)) {
    throw new Error(`"${text}" is not "Effect" or "value:Effect", with one of the effects ${EFFECTS.join(", ")}`);
  }
  checkLabelValue(value ?? "");
  return { key, ...(value ? { value } : {}), effect };
}

function checkLabelValue(text: string): void {
  if (isLabelValue(text)) return;
  throw new Error(`"${text}" is no label value: up to 63 letters and digits, with "-", "_" and "." between them`);
}

function at<T>(path: Path, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw new Error(`${formatPath(["transformations", ...path])}: ${messageOf(cause)}`, { cause });
  }
}
