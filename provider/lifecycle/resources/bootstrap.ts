import { isRefusal } from "../../clients/talos";
import { type ClusterRun, label, type Peer } from "../access";
import { describeService, type EtcdView, isRunning, survey } from "../cluster/etcd";
import type { Lifecycle } from "../lifecycle";
import { NotYet, Operation } from "../operation";

export interface BootstrapInputs {
  /** Tells one cluster's secrets from another's. */
  readonly clusterId: string;
}

export interface BootstrapOutputs extends BootstrapInputs {
  /** When this resource started etcd. Empty if the cluster had one already. */
  readonly bootstrappedAt: string;
}

/** The control planes are not stored: no change to them ever bootstraps the cluster again. */
export interface BootstrapRun extends ClusterRun {
  readonly controlPlanes: readonly Peer[];
  /** A control plane of type `init` starts etcd by itself. */
  readonly hasInit: boolean;
}

export const bootstrap: Lifecycle<BootstrapInputs, BootstrapOutputs, BootstrapRun> = {
  diff: (olds, news) => olds.clusterId !== news.clusterId,
  async apply(_olds, news, run) {
    const started = await Operation.run(run.access, run.timeout, (operation) => startEtcd(operation, run));
    return { ...news, bootstrappedAt: started ? new Date().toISOString() : "" };
  },
};

/** Talos looks only at the one node's own disk, so it would start a second etcd beside a running one. */
function startEtcd(operation: Operation, { controlPlanes, hasInit }: BootstrapRun): Promise<boolean> {
  let asked = false;
  return operation.until("the bootstrap of etcd", async () => {
    const views = await survey(operation, controlPlanes);
    if (views.some(isRunning)) return asked;
    for (const view of views) if (await hasData(view)) return asked;
    if (hasInit) throw new NotYet("the control plane of type init has not started it");
    try {
      asked = true;
      await views[0]!.client.bootstrap();
    } catch (error) {
      if (!isRefusal(error, "ALREADY_EXISTS")) throw error;
    }
    return true;
  });
}

async function hasData({ peer, client, answers, service }: EtcdView): Promise<boolean> {
  const doubt = `${label(peer)} may hold an etcd already`;
  if (!answers) throw new NotYet(`${doubt}, and does not answer`);
  // Until the service has got this far, the disk with its data may not be mounted.
  if (!service || ["Initialized", "Starting", "Waiting"].includes(service.state)) {
    throw new NotYet(`${doubt}: ${describeService("etcd", service)}`);
  }
  return client.etcdHasData();
}
