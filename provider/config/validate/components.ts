import { atLeast } from "../../core/version";
import type { Context } from "./context";
import type { Field } from "./field";
import { byteLength } from "./syntax";

// Rules that a v1alpha1 section shares with the document that replaced it.

const SUBDOMAIN = /^[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/;
const LABEL_WORD = /^[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?$/;
const LABEL_WORD_RULE = "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit";
const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const RESERVED_ANNOTATIONS = ["talos.dev/owned-labels", "talos.dev/owned-annotations", "talos.dev/owned-taints"];
const ANNOTATION_BYTES = 256 * 1024;

const PROTECTED_KUBELET_FIELDS = [
  "apiVersion",
  "authentication",
  "authorization",
  "cgroupRoot",
  "kind",
  "kubeletCgroups",
  "port",
  "protectKernelDefaults",
  "resolvConf",
  "rotateCertificates",
  "staticPodPath",
  "systemCgroups",
];

/** Each role of the Talos API, with the minor release that brought it. */
const ROLES = {
  "os:admin": 0,
  "os:reader": 0,
  "os:etcd:backup": 0,
  "os:impersonator": 0,
  "os:operator": 4,
  "os:image:verifier": 13,
  "os:meta:writer": 13,
};

export const CONTROL_PLANES_ONLY = "move it to a patch that only control planes get";
export const AUTHORIZER_TYPES = ["Node", "RBAC", "Webhook"];
export const QUALIFIED_NAME_FIX = `use ${LABEL_WORD_RULE}, optionally after a lower-case domain and a slash`;

export const isSubdomain = (text: string) => text.length <= 253 && SUBDOMAIN.test(text);

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf("/");
  return LABEL_WORD.test(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)));
}

export const isLabelValue = (text: string) => text === "" || LABEL_WORD.test(text);

function isTaint(text: string): boolean {
  const colon = text.indexOf(":");
  return TAINT_EFFECTS.includes(text.slice(colon + 1)) && (colon < 0 || isLabelValue(text.slice(0, colon)));
}

function checkKey(entry: Field, noun: string): void {
  if (!isQualifiedName(String(entry.key))) entry.error(`"${entry.key}" is not a valid ${noun} key`, QUALIFIED_NAME_FIX);
}

export function checkNodeMetadata(labels: Field, annotations: Field, taints: Field): void {
  for (const label of labels.entries) {
    checkKey(label, "label");
    label.expect(isLabelValue, "a valid label value", `use ${LABEL_WORD_RULE}, or make it an annotation`);
  }
  for (const taint of taints.entries) {
    checkKey(taint, "taint");
    const fix = `write VALUE:EFFECT or EFFECT, where the effect is one of ${TAINT_EFFECTS.join(", ")}`;
    taint.expect(isTaint, "a valid taint", `${fix}, and the value has ${LABEL_WORD_RULE}`);
  }
  let bytes = 0;
  for (const annotation of annotations.entries) {
    const key = String(annotation.key);
    checkKey(annotation, "annotation");
    if (RESERVED_ANNOTATIONS.includes(key)) annotation.error("Talos keeps this annotation for itself", "remove it");
    bytes += byteLength(key) + byteLength(annotation.text ?? "");
  }
  if (bytes > ANNOTATION_BYTES) {
    annotations.error(`the annotations hold ${bytes} bytes`, `keep them within ${ANNOTATION_BYTES} bytes in all`);
  }
}

export function checkKubeletSettings(settings: Field, context: Context): void {
  for (const setting of settings.entries) {
    if (setting.unknown) continue;
    if (PROTECTED_KUBELET_FIELDS.includes(String(setting.key))) {
      setting.error("Talos sets this kubelet field itself, and it cannot be overridden", "remove it");
    } else if (setting.key === "seccompDefault" && context.release.ownsSeccompDefault) {
      setting.error("Talos sets this kubelet field itself", "use defaultRuntimeSeccompProfileEnabled instead");
    }
  }
}

export function checkResources(resources: Field): void {
  for (const resource of [...resources.get("requests").entries, ...resources.get("limits").entries]) {
    if (resource.key !== "cpu" && resource.key !== "memory" && !resource.unknown) {
      resource.error(`Talos does not support the pod resource "${resource.key}"`, "use only cpu and memory");
    }
  }
}

export function checkRoles(roles: Field, context: Context): void {
  const known = Object.entries(ROLES).flatMap(([role, minor]) => (atLeast(context.os, minor) ? [role] : []));
  for (const role of roles.items) role.expectOneOf(known);
}

/** Reports a host DNS feature that is on while the resolver itself is off. */
export function requireHostDns(hostDns: Field, feature: string): void {
  const enabled = hostDns.get("enabled");
  if (enabled.empty && hostDns.get(feature).filled) {
    const fix = `set hostDNS.enabled: true, or hostDNS.${feature}: false`;
    hostDns.get(feature).error(`hostDNS.${feature} needs hostDNS.enabled`, fix, enabled);
  }
}

export function requireIdentity(user: string, ...identity: Field[]): void {
  for (const field of identity) {
    if (field.empty)
      field.error(`${user} needs cluster.${field.key}`, "keep the value that the cluster's secrets hold");
  }
}

/** Talos compares a selector's text with the address in lower case, and says nothing when no link matches. */
export function adviseOnMacCase(field: Field): void {
  const addresses = field.text?.match(/(?<=^|["'*])[\da-f]{2}(?::(?:[\da-f]{2}|\*))+(?=$|["'*])/gi);
  if (addresses?.some((address) => /[A-F]/.test(address)))
    field.advise("a MAC address with capital letters matches no link", "write it in lower case");
}
