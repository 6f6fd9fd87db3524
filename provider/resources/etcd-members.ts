// EtcdMembers keeps etcd in step with control planes that something else makes and deletes, such as Cluster API.
// It acts in its update, which the engine runs before any delete, and so while an old machine still exists.
import { isDeepStrictEqual } from "node:util";
import { described } from "../core/shape";
import { hasUnknown } from "../core/unknown";
import { alignMembers, type RecordedMember } from "../operations/align-members";
import { isSameAddress, type Peer } from "../plan/peer";
import { planOf, stepOf } from "../plan/plan";
import { type Arguments, nodeAddress, secretsField, someOf, timeoutField } from "./arguments";
import type { Lifecycle } from "./lifecycle";
import { operate, type Reach } from "./reach";

export const ETCD_MEMBERS_ARGUMENTS: Arguments = {
  fields: {
    secrets: secretsField,
    controlPlanes: described(
      "Every control plane. One that leaves this list is taken out of etcd.",
      someOf(nodeAddress),
    ),
    timeout: timeoutField,
  },
  required: ["secrets", "controlPlanes"],
};

export interface EtcdMembersInputs {
  readonly controlPlanes: readonly Peer[];
}

export interface EtcdMembersOutputs extends EtcdMembersInputs {
  readonly members: readonly RecordedMember[];
}

export interface EtcdMembersRun extends Reach {
  readonly name: string;
}

export const etcdMembers: Lifecycle<EtcdMembersInputs, EtcdMembersOutputs, EtcdMembersRun> = {
  check(olds, { controlPlanes }, { transient: { name } }) {
    const isForecast = hasUnknown(controlPlanes);
    const steps = (olds?.controlPlanes ?? []).flatMap((old, index) =>
      controlPlanes.some((peer) => isSameAddress(peer, old))
        ? []
        : stepOf("etcd-leave", name, `take the former controlPlanes[${index}] out of etcd`, isForecast),
    );
    return { plan: planOf({ steps }), isForecast };
  },

  diff: (olds, news) => !isDeepStrictEqual(olds.controlPlanes, news.controlPlanes),

  async apply(olds, news, context) {
    const members = await operate(olds, context, (operation) =>
      operation.session.inTurn(operation.hashKey, () =>
        alignMembers(operation, news.controlPlanes, olds?.members ?? []),
      ),
    );
    return { ...news, members };
  },
};
