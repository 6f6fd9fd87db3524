// A Cluster's arguments on how its workloads are treated.
import { gateExpressionMistake } from "../clients/kubernetes";
import { ConfigError, type ProblemFields } from "../core/problem";
import {
  described,
  duration,
  either,
  type Fields,
  flag,
  listOf,
  object,
  oneOf,
  withDefault,
  withDefaultNote,
} from "../core/shape";
import { isUnknown } from "../core/unknown";
import { type HealthLevel, usesKubernetes } from "../plan/peer";
import type { Workloads } from "../plan/workloads";
import { someText } from "./arguments";

const gate = object(
  {
    apiVersion: described("Of the object, such as ceph.rook.io/v1.", someText),
    kind: described("Of the object, such as CephCluster.", someText),
    namespace: described("Of the object.", withDefaultNote("default, for a kind that has namespaces", someText)),
    name: described("Of the object.", someText),
    until: described("A CEL expression on the object that must be true.", someText),
  },
  "apiVersion",
  "kind",
  "name",
  "until",
);

const drainSettings = object({
  timeout: described("The limit of one drain.", withDefaultNote("the Cluster's timeout", duration())),
  barePods: described(
    "What becomes of a pod that no controller would make again.",
    withDefault("evict", oneOf("evict", "leave", "refuse")),
  ),
  emptyDirData: described(
    "Whether a pod with emptyDir volumes is evicted, which deletes their data.",
    withDefault("delete", oneOf("delete", "refuse")),
  ),
});

export const WORKLOAD_FIELDS = {
  gates: described(
    "Conditions on Kubernetes objects that must hold before a node is disrupted.",
    withDefault([], listOf(gate)),
  ),
  drain: described(
    "How a Node is drained before a reboot or a removal. With false it is not.",
    withDefault(true, either(flag, drainSettings)),
  ),
} satisfies Fields;

/** Throws for an expression that is not valid, and for settings that the health level would ignore. */
export function checkWorkloadArguments({
  gates = [],
  drain,
  health,
}: Workloads & { readonly health: HealthLevel }): void {
  const known = isUnknown(gates) ? [] : gates;
  const problems = known.flatMap((each, index): ProblemFields[] => {
    const message = isUnknown(each) || isUnknown(each.until) ? undefined : gateExpressionMistake(each.until);
    return message ? [{ path: `gates[${index}].until`, message }] : [];
  });
  if (!isUnknown(health) && !usesKubernetes(health)) {
    const message = `needs the Kubernetes API, which the health level ${health} never contacts`;
    const fix = 'set health to "kubernetes-api" or "nodes-ready"';
    if (known.length > 0) problems.push({ path: "gates", message, fix });
    if (typeof drain === "object") problems.push({ path: "drain", message, fix });
  }
  if (problems.length > 0) throw new ConfigError(problems);
}
