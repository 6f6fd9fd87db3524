// Bringing a cluster's objects in line with the bootstrap manifests that its first control plane has rendered.
import {
  declaredManifests,
  foreseeManifests,
  KubernetesError,
  type Manifest,
  missingManifests,
  planManifests,
  type RenderedManifest,
  syncManifests,
} from "../clients/kubernetes";
import { describeObject } from "../clients/kubernetes/objects";
import { TalosError } from "../clients/talos";
import type { Config } from "../config/document";
import { parseVersion } from "../core/version";
import { imageOf, PROXY } from "../plan/components";
import { label, type Peer } from "../plan/peer";
import { hasManifestInventory } from "../plan/releases";
import { BRIEFLY } from "./etcd";
import { kubernetesOf, reachKubernetes } from "./kubernetes";
import { awaitSighting } from "./look";
import { ifAnswered, NotYet, type Operation, TimedOut } from "./operation";

export interface ManifestSource {
  readonly controlPlanes: readonly Peer[];
  /** The first control plane's wanted config, and its digest. */
  readonly config: Config;
  readonly digest: string;
  readonly prune: boolean;
}

/** How long a manifest's download is waited for, before the others are synced without it. */
const DOWNLOAD_WAIT_MS = 60_000;

const renderedBy = async (operation: Operation, peer: Peer) =>
  (await operation.connect(peer).renderedManifests()) as unknown as RenderedManifest[];

const objectsOf = (manifests: readonly RenderedManifest[]): Manifest[] => manifests.flatMap(({ objects }) => objects);

async function usesInventory(operation: Operation, controlPlanes: readonly Peer[]): Promise<boolean> {
  const versions = await Promise.all(controlPlanes.map((peer) => ifAnswered(operation.connect(peer).version(BRIEFLY))));
  return versions.every((version) => !version || hasManifestInventory(parseVersion(version.tag, "the node's version")));
}

/** The objects of inline manifests that a sync would update, and all that it would prune. Undefined if that cannot be read. */
export async function foreseeSync(operation: Operation, { controlPlanes, config, prune }: ManifestSource) {
  try {
    const declared = declaredManifests(config);
    const manifests = foreseeManifests(await renderedBy(operation, controlPlanes[0]!), declared);
    const options = {
      inventory: await usesInventory(operation, controlPlanes),
      prune,
      missing: missingManifests(manifests, declared),
    };
    const changes = await planManifests(await kubernetesOf(operation, controlPlanes), objectsOf(manifests), options);
    const inline = objectsOf(foreseeManifests([], declared)).map(describeObject);
    const having = (action: string) => changes.filter((change) => change.action === action).map(({ object }) => object);
    return {
      updated: having("updated").filter((object) => inline.includes(object)),
      pruned: having("pruned"),
      hasInventory: options.inventory,
      /** A manifest is still to be downloaded, so what else will be pruned is not known yet. */
      lacksDownload: options.missing.length > 0,
    };
  } catch (error) {
    if (error instanceof TalosError || error instanceof KubernetesError || error instanceof NotYet) return undefined;
    throw error;
  }
}

/** Returns false, and changes nothing, while the control plane's config is only staged. */
export async function syncBootstrapManifests(
  operation: Operation,
  { controlPlanes, config, digest, prune }: ManifestSource,
) {
  const source = controlPlanes[0]!;
  if ((await awaitSighting(operation, source)).activeDigest !== digest) {
    operation.warn(`the bootstrap manifests are not synced until ${label(source)} runs the program's config`);
    return false;
  }
  const [declared, proxyImage] = [declaredManifests(config), imageOf(config, PROXY)];
  const goal = `the bootstrap manifests of ${label(source)}`;
  const isComplete = async () => {
    const missing = missingManifests(await renderedBy(operation, source), declared);
    if (missing.length > 0) throw new NotYet(`it has not rendered ${missing.join(", ")}`);
  };
  await operation.until(goal, isComplete, Math.min(operation.timeoutMs, DOWNLOAD_WAIT_MS)).catch((error: unknown) => {
    if (!(error instanceof TimedOut)) throw error;
    operation.warn(`the next \`up\` syncs again, and nothing is pruned now: ${error.message}`);
  });
  const rendered = await operation.until(goal, async () => {
    const manifests = await renderedBy(operation, source);
    const proxy = objectsOf(manifests).find(
      ({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "kube-proxy",
    );
    if (proxy && proxyImage && !JSON.stringify(proxy).includes(JSON.stringify(proxyImage)))
      throw new NotYet("they still have the old kube-proxy");
    return manifests;
  });
  const missing = missingManifests(rendered, declared);
  const options = {
    ...operation.kubernetesWait(),
    inventory: await usesInventory(operation, controlPlanes),
    prune,
    missing,
  };
  operation.stopIfCancelled();
  const changes = await syncManifests(await reachKubernetes(operation, controlPlanes), objectsOf(rendered), options);
  for (const { object, action, reason } of changes) {
    if (action === "kept") operation.warn(`${object} was kept as it is: ${reason}`);
    else operation.say(`${object} was ${action}`);
  }
  return missing.length === 0;
}
