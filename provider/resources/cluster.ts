// The arguments that a Cluster takes beside its inventory. The Cluster itself is a component, and has no lifecycle.
import {
  described,
  duration,
  type Fields,
  flag,
  integer,
  listOf,
  oneOf,
  withDefault,
  withDefaultNote,
} from "../core/shape";
import { REBOOT_POLICIES } from "../plan/machine-inputs";
import type { HealthLevel } from "../plan/peer";
import {
  healthLevel,
  MACHINE_POLICY_FIELDS,
  type MachinePolicy,
  type NodeAddressValue,
  nodeAddress,
  secretsField,
} from "./arguments";

export const CLUSTER_FIELDS = {
  secrets: withDefaultNote("the Cluster makes its own", secretsField),
  health: described("What must be well after each node's change, and at the end.", healthLevel),
  workerBatchSize: described("How many workers change at once.", withDefault(1, integer(1, 100_000))),
  ...MACHINE_POLICY_FIELDS,
  onReboot: described(MACHINE_POLICY_FIELDS.onReboot.description!, withDefault("reboot", oneOf(...REBOOT_POLICIES))),
  settle: described(
    "How long a node that changed without a reboot must stay healthy before the roll goes on.",
    withDefaultNote('"1s", and "30s" for a control plane at the two Kubernetes levels', duration(0)),
  ),
  pruneManifests: described(
    "Deletes the objects that the bootstrap manifests no longer hold.",
    withDefault(false, flag),
  ),
  certificateLifetime: described(
    "How long the certificates of talosconfig and kubeconfig last.",
    withDefault("365d", duration()),
  ),
  externalControlPlanes: described(
    "For an inventory of workers alone: the control planes, which another stack manages.",
    withDefault([], listOf(nodeAddress)),
  ),
} satisfies Fields;

export interface ClusterOptions extends MachinePolicy {
  readonly health: HealthLevel;
  readonly workerBatchSize: number;
  readonly settle?: number;
  readonly pruneManifests: boolean;
  readonly certificateLifetime: number;
  readonly externalControlPlanes: readonly NodeAddressValue[];
}
