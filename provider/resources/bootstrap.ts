// Bootstrap starts etcd, once in a cluster's life. With `restoreFrom`, it does so again whenever all of etcd's data is lost.
import { described } from "../core/shape";
import { type EtcdStart, startEtcd } from "../operations/bootstrap";
import { awaitHealthy } from "../operations/health";
import type { HealthLevel } from "../plan/peer";
import { planOf, refuseUnplanned, stepOf } from "../plan/plan";
import { type Arguments, nodeAddress, offlinePreviewField, secretsField, someOf, timeoutField } from "./arguments";
import type { Lifecycle } from "./lifecycle";
import { discreetly, operate, sightsOf } from "./reach";
import { type ControlPlanes, planRestore, restoreFromField, type RestoreRun } from "./restore";

export const BOOTSTRAP_ARGUMENTS: Arguments = {
  fields: {
    secrets: secretsField,
    controlPlanes: described(
      "Every control plane. etcd starts on the first. A change has no effect.",
      someOf(nodeAddress),
    ),
    restoreFrom: restoreFromField,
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
  /** The run of the Cluster in which it started an empty one, so that no workload could be disturbed. */
  readonly bootstrappedIn?: string;
}

/** The control planes are not stored: no change to them ever bootstraps the cluster again. */
export interface BootstrapRun extends RestoreRun, ControlPlanes {
  readonly name: string;
  readonly controlPlanes: EtcdStart["controlPlanes"];
  /** What a Cluster's control planes must reach after a restore, before any worker changes. */
  readonly health?: HealthLevel;
}

export const bootstrap: Lifecycle<BootstrapInputs, BootstrapOutputs, BootstrapRun> = {
  async check(olds, news, context) {
    const { name, controlPlanes, restore, access } = context.transient;
    const isStarted = olds?.clusterId === news.clusterId;
    if (restore) return discreetly(access, () => planRestore(context, isStarted));
    if (isStarted) return { plan: planOf() };
    const sights = await sightsOf(context, controlPlanes);
    if (sights.some((seen) => seen.state === "configured" && seen.hasEtcdData)) return { plan: planOf() };
    const isForecast = sights.some(({ state }) => state !== "configured" && state !== "blank");
    const verb = "start a new, empty etcd on its first control plane, if none of them has one";
    return { plan: planOf({ steps: [stepOf("etcd-bootstrap", name, verb)] }), isForecast };
  },

  diff: (olds, news) => olds.clusterId !== news.clusterId,

  async apply(olds, news, context) {
    const { transient: run, plan } = context;
    const { restore, health, controlPlanes } = run;
    const step = stepOf(restore ? "etcd-restore" : "etcd-bootstrap", run.name, "start etcd");
    const started = await operate(olds, context, async (operation) => {
      const started = await startEtcd(operation, { ...run, beforeStart: () => refuseUnplanned([step], plan) });
      // The control planes had their turn before there was an etcd, so nothing has judged them yet.
      const judged = controlPlanes.filter(({ locked }) => !locked).map((peer) => ({ ...peer, controlPlane: true }));
      if (started && restore && health) await awaitHealthy(operation, judged, { controlPlanes, health });
      return started;
    });
    const bootstrappedIn = restore ? undefined : run.clusterRun;
    if (started) return { ...news, bootstrappedAt: new Date().toISOString(), bootstrappedIn };
    return { ...news, bootstrappedAt: olds?.bootstrappedAt ?? "" };
  },
};
