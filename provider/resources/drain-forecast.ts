// What the drains of a plan would destroy, read from the pods that are on the Nodes now.
import { KubernetesError, planDrain } from "../clients/kubernetes";
import { ConfigError } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { kubernetesOf } from "../operations/kubernetes";
import { NotYet, Operation, REFRESH_TIMEOUT } from "../operations/operation";
import type { Membership } from "../plan/machine-inputs";
import type { MachineStep } from "../plan/machine-question";
import { usesKubernetes } from "../plan/peer";
import { hasStep, type PlanWarning } from "../plan/plan";
import type { Sight } from "../plan/sight";
import { drainSettingsOf } from "../plan/workloads";
import type { CheckContext } from "./lifecycle";
import { type Reach, surveyingOf } from "./reach";

/** `steps` are those of one machine. Throws for a drain that would be refused. */
export async function forecastDrain(
  context: CheckContext<Reach>,
  cluster: Membership | undefined,
  seen: Sight,
  steps: readonly MachineStep[],
): Promise<PlanWarning[]> {
  const { session, access, readsNothing } = surveyingOf(context);
  const nodename = seen.state === "configured" ? seen.identity.nodename : undefined;
  if (!cluster || !usesKubernetes(cluster.health) || !hasStep(steps, "drain")) return [];
  if (!nodename || !access || readsNothing || hasUnknown([cluster.controlPlanes, cluster.drain])) return [];
  const { node } = steps.find(({ action }) => action === "drain")!;
  const chosen = drainSettingsOf(cluster);
  // Talos's own drain follows ours, and leaves no bare pod.
  const isOverruled = chosen.barePods === "leave" && steps.some(({ inOneCall }) => inOneCall);
  const policy = isOverruled ? { ...chosen, barePods: "evict" as const } : chosen;

  const key = `${context.transient.clusterRun}`;
  const forecast = session.silentApis.has(key)
    ? undefined
    : await Operation.run(session, access, REFRESH_TIMEOUT, async (operation) => {
        try {
          return await planDrain(await kubernetesOf(operation, cluster.controlPlanes), nodename, policy);
        } catch (error) {
          if (error instanceof KubernetesError || error instanceof NotYet) return undefined;
          throw error;
        }
      });
  if (!forecast) {
    session.silentApis.add(key);
    return [
      {
        kind: "drain",
        node,
        message: "may lose bare pods and emptyDir data in its drain: the Kubernetes API did not answer",
      },
    ];
  }
  if (forecast.refusals.length > 0)
    throw new ConfigError(forecast.refusals.map((why) => ({ message: `${node} cannot be drained: ${why}` })));
  return forecast.destroys.map((loss) => ({ kind: "drain", node, message: `will lose in its drain ${loss}` }));
}
