// A small stand-in for Talos's bootstrap manifests: the same ids, and the workloads with the config's images.
import { parseAllDocuments } from "yaml";
import { isMapping } from "../core/value";
import type { Manifest } from "../clients/kubernetes/objects";
import type { Machine } from "./machine/machine";

const namespace = "kube-system";

function workload(kind: "DaemonSet" | "Deployment", name: string, image: string): Manifest[] {
  const labels = { "k8s-app": name };
  const template = { metadata: { labels }, spec: { serviceAccountName: name, containers: [{ name, image }] } };
  const spec = { selector: { matchLabels: labels }, template };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } },
    { apiVersion: "apps/v1", kind, metadata: { name, namespace, labels }, spec },
  ];
}

/** A control plane's manifests by id, in the order in which they are applied. */
export function bootstrapManifests({ config, stored, faults, world }: Machine): [string, Manifest[]][] {
  const { images, flannel, inlineManifests, externalManifests } = (config ?? stored)!.kubernetes;
  const manifests: [string, Manifest[]][] = [];
  if (flannel)
    manifests.push(["05-flannel", workload("DaemonSet", "kube-flannel", "ghcr.io/siderolabs/flannel:v0.27.4")]);
  if (images["kube-proxy"])
    manifests.push(["10-kube-proxy", workload("DaemonSet", "kube-proxy", images["kube-proxy"])]);
  if (images.coredns) manifests.push(["11-core-dns", workload("Deployment", "coredns", images.coredns)]);
  for (const { id, url } of externalManifests) {
    if (!faults.failDownload?.includes(url)) manifests.push([id, objectsOf(world.options.downloads[url] ?? "")]);
  }
  for (const { name, text } of inlineManifests) manifests.push([`99-${name}`, objectsOf(text)]);
  return manifests;
}

function objectsOf(text: string): Manifest[] {
  const documents = [...parseAllDocuments(text)].filter((document) => document.errors.length === 0);
  return documents.map((document): unknown => document.toJS()).filter(isMapping) as unknown as Manifest[];
}
