// What a drain would do to a Node's pods. It only reads.
import type { KubernetesClient } from "./client";
import { type DisruptionBudget, type LabelSelector, type Pod, PODS, qualifiedName } from "./objects";

export interface DrainPolicy {
  /**
   * What becomes of a pod that no controller would make again. With `leave` it stays on the Node, where it starts
   * again after a reboot. Default: `evict`, as in Talos's own drain.
   */
  barePods?: "evict" | "leave" | "refuse";
  /** Whether to evict a pod with emptyDir volumes, whose data goes with it. Default: `delete`. */
  emptyDirData?: "delete" | "refuse";
}

/** Each pod is named as `namespace/name`. */
export interface DrainPlan {
  evicts: string[];
  /** Sentences on what does not come back after the drain. */
  destroys: string[];
  /** Sentences on why `drain` would fail at once. */
  refusals: string[];
}

const BUDGETS = "/apis/policy/v1/poddisruptionbudgets";

export async function planDrain(client: KubernetesClient, node: string, policy: DrainPolicy = {}): Promise<DrainPlan> {
  const pods = (await podsOn(client, node)).filter((pod) => mustLeave(pod, policy));
  const budgets = pods.length > 0 ? (await client.list<DisruptionBudget>(BUDGETS)).items : [];
  const plan: DrainPlan = { evicts: pods.map(qualifiedName), destroys: [], refusals: [] };
  for (const pod of pods.filter(({ metadata }) => !metadata.deletionTimestamp)) {
    const name = `pod ${qualifiedName(pod)}`;
    const volumes = (pod.spec?.volumes ?? []).flatMap((volume) => (volume.emptyDir ? volume.name : [])).join(", ");
    const guards = budgets.filter((budget) => guardsPod(budget, pod)).map(({ metadata }) => metadata.name);
    if (isBare(pod)) {
      if (policy.barePods === "refuse") plan.refusals.push(`${name} has no controller, and barePods is "refuse"`);
      else plan.destroys.push(`${name}, which no controller will make again`);
    }
    if (volumes) {
      const data = `the emptyDir data of ${name} (${volumes})`;
      if (policy.emptyDirData === "refuse") plan.refusals.push(`${data} would be lost, and emptyDirData is "refuse"`);
      else plan.destroys.push(data);
    }
    // Kubernetes asks no budget about a pod that has not started.
    if (guards.length > 1 && pod.status?.phase !== "Pending") {
      plan.refusals.push(
        `${name} is under the disruption budgets ${guards.join(" and ")}, and Kubernetes evicts no pod that has ` +
          "more than one. Change their selectors",
      );
    }
  }
  return plan;
}

export async function podsOn(client: KubernetesClient, node: string): Promise<Pod[]> {
  return (await client.list<Pod>(PODS, { query: { fieldSelector: `spec.nodeName=${node}` } })).items;
}

export function mustLeave(pod: Pod, { barePods }: DrainPolicy): boolean {
  const isMirror = pod.metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined;
  const hasEnded = pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";
  return controllerOf(pod) !== "DaemonSet" && !isMirror && !hasEnded && !(barePods === "leave" && isBare(pod));
}

const controllerOf = ({ metadata }: Pod) => metadata.ownerReferences?.find(({ controller }) => controller)?.kind;
const isBare = (pod: Pod) => controllerOf(pod) === undefined;

/** A budget without a selector guards no pod, and one with an empty selector every pod of its namespace. */
function guardsPod({ metadata, spec }: DisruptionBudget, pod: Pod): boolean {
  return metadata.namespace === pod.metadata.namespace && !!spec?.selector && selects(spec.selector, pod);
}

function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, { metadata }: Pod): boolean {
  const labels = new Map(Object.entries(metadata.labels ?? {}));
  return (
    Object.entries(matchLabels).every(([key, value]) => labels.get(key) === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const isMet = labels.has(key) && (!values?.length || values.includes(labels.get(key)!));
      return operator === "In" || operator === "Exists" ? isMet : !isMet;
    })
  );
}
