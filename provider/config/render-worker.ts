import { type Config, findDocument, V1ALPHA1 } from "./document";
import { valueAt } from "../core/value";
import { formatPath, type Path, type ProblemFields } from "../core/problem";
import { isUnknown } from "../core/unknown";
import type { Locate } from "./validate";

const CA_KEYS: readonly (readonly [document: string, ...Path])[] = [
  [V1ALPHA1, "machine", "ca", "key"],
  [V1ALPHA1, "cluster", "ca", "key"],
  [V1ALPHA1, "cluster", "aggregatorCA", "key"],
  [V1ALPHA1, "cluster", "etcd", "ca", "key"],
  [V1ALPHA1, "cluster", "serviceAccount", "key"],
  ["KubeAPIServerCAConfig", "issuingCA", "key"],
  ["KubeAggregatorCAConfig", "issuingCA", "key"],
  ["KubeServiceAccountConfig", "issuer", "privateKey"],
];

/** The role that a config gives its machine, unless it has no `machine` or its type is unknown. */
export function roleOf(config: Config): "controlplane" | "worker" | undefined {
  const machine = findDocument(config, V1ALPHA1)?.machine;
  const type = valueAt(machine, ["type"]);
  if (!machine || isUnknown(machine) || isUnknown(type)) return undefined;
  if (type === "controlplane" || type === "init") return "controlplane";
  return !type || type === "worker" || type === "join" ? "worker" : undefined;
}

/** Whoever can read a worker's config could take the cluster over with one of these keys. Talos refuses only some. */
export function caKeysOnWorker(config: Config, locate: Locate): ProblemFields[] {
  return CA_KEYS.filter(([id, ...path]) => valueAt(findDocument(config, id), path)).map(([document, ...path]) => ({
    document,
    path: formatPath(path),
    source: locate(document, path),
    message: "a worker must not hold a CA key, nor the key that signs service account tokens",
    fix: "remove the key, or give this patch to control planes only",
  }));
}
