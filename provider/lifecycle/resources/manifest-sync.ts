// Runs after a Cluster's roll. Talos creates its bootstrap manifests, such as kube-proxy, but never updates them.
import { atLeast, parseVersion } from "../../core/version";
import { type Manifest, syncManifests } from "../../clients/kubernetes";
import { type ClusterRun, type HealthLevel, label, type Peer, usesKubernetes } from "../access";
import { reachKubernetes } from "../cluster/kubernetes";
import type { Lifecycle } from "../lifecycle";
import { NotYet, Operation } from "../operation";

export interface ManifestSyncInputs {
  /** Keeps the inputs of two clusters apart. */
  readonly clusterId: string;
  /** The images of the API server and of kube-proxy. The manifests are synced when these change. */
  readonly images: readonly string[];
  readonly health: HealthLevel;
}

export interface ManifestSyncOutputs extends ManifestSyncInputs {
  /** An upgrade is waiting for a health level that may contact Kubernetes. */
  readonly owed: boolean;
}

export interface ManifestSyncRun extends ClusterRun {
  readonly controlPlanes: readonly Peer[];
  readonly proxyImage?: string;
}

const LEFT_UNDONE =
  "kube-proxy and the other bootstrap manifests are not upgraded, since this health level never contacts Kubernetes. " +
  'Run `talosctl upgrade-k8s`, or an `up` with health: "kubernetes-api"';

const moves = (olds: ManifestSyncInputs, news: ManifestSyncInputs) => String(olds.images) !== String(news.images);

export const manifestSync: Lifecycle<ManifestSyncInputs, ManifestSyncOutputs, ManifestSyncRun> = {
  check: (olds, news) =>
    olds && moves(olds, news) && !usesKubernetes(news.health) ? { report: { warnings: [LEFT_UNDONE] } } : {},
  diff: (olds, news) => moves(olds, news) || olds.health !== news.health,
  async apply(olds, news, run) {
    const due = olds !== undefined && (olds.owed || moves(olds, news));
    if (!due) return { ...news, owed: false };
    const owed = !usesKubernetes(news.health);
    await Operation.run(run.access, run.timeout, async (operation) =>
      owed ? operation.warn(LEFT_UNDONE) : sync(operation, run),
    );
    return { ...news, owed };
  },
};

async function sync(operation: Operation, { controlPlanes, proxyImage }: ManifestSyncRun): Promise<void> {
  const source = controlPlanes[0]!;
  const { objects, versions } = await operation.until(`the bootstrap manifests of ${label(source)}`, async () => {
    const objects = (await operation.connect(source).manifests()) as unknown as Manifest[];
    const proxy = objects.find(({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "kube-proxy");
    if (proxy && proxyImage && !JSON.stringify(proxy).includes(JSON.stringify(proxyImage))) {
      throw new NotYet("they still have the old kube-proxy, as they do while the node's config is only staged");
    }
    return { objects, versions: await Promise.all(controlPlanes.map((peer) => operation.connect(peer).version())) };
  });
  const inventory = versions.every(({ tag }) => atLeast(parseVersion(tag, "the node's version"), 13));
  await syncManifests(await reachKubernetes(operation, controlPlanes), objects, {
    timeoutMs: operation.timeoutMs,
    inventory,
  });
}
