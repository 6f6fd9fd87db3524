// Bootstrap starts etcd, once in a cluster's life.
import { described } from "../core/shape";
import { startEtcd } from "../operations/bootstrap";
import type { Peer } from "../plan/peer";
import { planOf, refuseUnplanned, stepOf } from "../plan/plan";
import { type Arguments, nodeAddress, offlinePreviewField, secretsField, someOf, timeoutField } from "./arguments";
import type { Lifecycle } from "./lifecycle";
import { operate, type Reach, sightsOf } from "./reach";

export const BOOTSTRAP_ARGUMENTS: Arguments = {
  fields: {
    secrets: secretsField,
    controlPlanes: described(
      "Every control plane. etcd starts on the first. A change has no effect.",
      someOf(nodeAddress),
    ),
    timeout: timeoutField,
    offlinePreview: offlinePreviewField,
  },
  required: ["secrets", "controlPlanes"],
};

export interface BootstrapInputs {
  /** Tells one cluster's secrets from another's. */
  readonly clusterId: string;
}

export interface BootstrapOutputs extends BootstrapInputs {
  /** When this resource started etcd. Empty if the cluster had one already. */
  readonly bootstrappedAt: string;
  /** The run of the Cluster in which it did. */
  readonly bootstrappedIn?: string;
}

/** The control planes are not stored: no change to them ever bootstraps the cluster again. */
export interface BootstrapRun extends Reach {
  readonly name: string;
  readonly controlPlanes: readonly Peer[];
  /** Control planes that the program has dropped or replaced. One that answers may still hold the cluster's etcd. */
  readonly departing?: readonly Peer[];
  /** A control plane of type `init` starts etcd by itself. */
  readonly hasInit?: boolean;
}

export const bootstrap: Lifecycle<BootstrapInputs, BootstrapOutputs, BootstrapRun> = {
  async check(olds, news, context) {
    if (olds?.clusterId === news.clusterId) return { plan: planOf() };
    const { name, controlPlanes } = context.transient;
    const sights = await sightsOf(context, controlPlanes);
    if (sights.some((seen) => seen.state === "configured" && seen.hasEtcdData)) return { plan: planOf() };
    const isForecast = sights.some(({ state }) => state !== "configured" && state !== "blank");
    const verb = "start a new, empty etcd on its first control plane, if none of them has one";
    return { plan: planOf({ steps: [stepOf("etcd-bootstrap", name, verb)] }), isForecast };
  },

  diff: (olds, news) => olds.clusterId !== news.clusterId,

  async apply(olds, news, context) {
    const { transient: run, plan } = context;
    const beforeStart = () => refuseUnplanned([stepOf("etcd-bootstrap", run.name, "start etcd")], plan);
    const started = await operate(olds, context, (operation) => startEtcd(operation, { ...run, beforeStart }));
    if (started) return { ...news, bootstrappedAt: new Date().toISOString(), bootstrappedIn: run.clusterRun };
    return { ...news, bootstrappedAt: olds?.bootstrappedAt ?? "" };
  },
};
