import { type Document, documentKind, V1ALPHA1 } from "../../document";
import { getOwn } from "../../../core/value";
import { formatVersion } from "../../../core/version";
import type { Context, DocumentRules } from "../context";
import { checkV1Alpha1 } from "../v1alpha1";
import { checkBgpInstance } from "./bgp";
import { checkContainer } from "./container";
import { KUBERNETES_RULES } from "./kubernetes";
import { LINK_RULES } from "./links";
import { NETWORK_RULES } from "./network";
import { REGISTRY_RULES } from "./registries";
import { RUNTIME_RULES } from "./runtime";
import { STORAGE_RULES } from "./storage";
import { checkKubeNetwork } from "./subnets";
import { VOLUME_RULES } from "./volumes";

/** By kind. Talos has no rules for the kinds that are not here. */
const RULES: DocumentRules = {
  [V1ALPHA1]: checkV1Alpha1,
  BGPInstanceConfig: checkBgpInstance,
  ContainerConfig: checkContainer,
  KubeNetworkConfig: checkKubeNetwork,
  ...KUBERNETES_RULES,
  ...LINK_RULES,
  ...NETWORK_RULES,
  ...REGISTRY_RULES,
  ...RUNTIME_RULES,
  ...STORAGE_RULES,
  ...VOLUME_RULES,
};

/** The release and mode for which a document last had no problem. A fleet's nodes share most of their documents. */
const soundFor = new WeakMap<Document, string>();

/** Runs each document's own rules, which read no other document. */
export function checkDocuments(context: Context): void {
  const target = `${formatVersion(context.os)} ${context.mode}`;
  for (const root of context.documents) {
    if (soundFor.get(root.document) === target) continue;
    const found = context.findings.length;
    getOwn(RULES, documentKind(root.document))?.(root, context);
    if (context.findings.length === found) soundFor.set(root.document, target);
  }
}
