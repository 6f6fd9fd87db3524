// The inputs of a Cluster's CaRotation.
import { isUnknown } from "../../provider/core/unknown";
import type { RotatingMachine } from "../../provider/operations/rotate";
import { isReplaced, isSameAddress, peerOf } from "../../provider/plan/peer";
import { oldMachineOf, type RosterEntry } from "../../provider/plan/removal";
import { lineagesOf } from "../../provider/plan/rotation";
import { type CaRotationInputs, type CaRotationRun, rotationInputsOf } from "../../provider/resources/ca-rotation";
import { requireBundle, withEveryCa } from "../dynamic/arguments";
import { stackName } from "../dynamic/machine";
import type { Layout, Prepared } from "../dynamic/resource";
import { type ClusterPlan, settleOf } from "./plan";

export const ROTATION: Layout<CaRotationInputs> = { kind: "CaRotation", inputs: {} };

/** `holders` are the machines that the Cluster had when its secrets last changed. */
export function rotationOf(
  { given, nodes, reach, options, controlPlanes, external }: ClusterPlan,
  owner: string,
  holders: readonly RosterEntry[],
): Prepared<CaRotationInputs, CaRotationRun> {
  const lineages = lineagesOf(requireBundle(given));
  const own = [...nodes.values()];
  const staying = own.map((node): RotatingMachine => {
    const mustAnswer = holders.some((holder) => isSameAddress(holder, node) && !isReplaced(holder, node));
    const { controlPlane, locked, plan } = node;
    return { ...peerOf(node), controlPlane, hostname: plan.hostname, locked, mustAnswer };
  });
  const leaving = holders
    .filter(
      (holder) =>
        !own.some((node) => isSameAddress(holder, node) || (isUnknown(node.node) && node.name === holder.name)),
    )
    .map((holder): RotatingMachine => {
      const name = nodes.has(holder.name) ? oldMachineOf(holder) : holder.name;
      return { ...holder, name, mustAnswer: false, isLeaving: true };
    });
  const { health, allowChanges, workerBatchSize } = options;
  return {
    inputs: rotationInputsOf(lineages),
    transient: {
      ...reach,
      access: withEveryCa(reach.access, given),
      stack: stackName(),
      owner,
      lineages,
      machines: [...staying, ...leaving],
      controlPlanes,
      external,
      health,
      allowChanges,
      workerBatchSize,
      settle: { controlPlane: settleOf(options, true), worker: settleOf(options, false) },
    },
  };
}
