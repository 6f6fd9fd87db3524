// What a machine's guards need to know of the other control planes. They are asked only if it matters.
import type { Config } from "../config/document";
import { imagesOf, kubeletVersion, oldestApiServer } from "../plan/components";
import { changesKubelet, isInit } from "../plan/guards";
import type { MachineInputs } from "../plan/machine-inputs";
import type { MachineQuestion } from "../plan/machine-question";
import { isSameAddress, label, type Peer } from "../plan/peer";
import type { Sight } from "../plan/sight";
import { anyHasEtcdData, BRIEFLY, hasEtcd, survey } from "./etcd";
import { ifAnswered, NotYet, type Operation, TimedOut } from "./operation";
import { componentPods } from "./static-pods";

interface Situation {
  readonly wanted: MachineInputs;
  readonly config: Config;
  readonly peers: readonly Peer[];
  /** Outside a Cluster, another control plane's VM may be waiting for this machine, so a silent one is not waited for. */
  readonly isLone: boolean;
}

/** An API server restarts a moment after its machine has taken the new config. */
const API_SERVER_WAIT_MS = 3 * 60_000;

export async function surroundingsOf(
  operation: Operation,
  { wanted, config, peers, isLone }: Situation,
  seen: Sight,
): Promise<Pick<MachineQuestion, "clusterHasEtcd" | "apiServer">> {
  const others = peers.filter((peer) => !isSameAddress(peer, wanted));
  const before = seen.state === "configured" ? seen : undefined;
  const askOfEtcd = async () =>
    isLone ? hasEtcd(operation, others) : anyHasEtcdData(operation, await survey(operation, others));
  const clusterHasEtcd =
    isInit(config) &&
    !before?.hasEtcdData &&
    (await operation.until(`the other control planes of ${label(wanted)}`, askOfEtcd));
  if (wanted.controlPlane) return { clusterHasEtcd, apiServer: oldestApiServer([imagesOf(config)]) };
  if (!changesKubelet(before?.active, config)) return { clusterHasEtcd };

  let apiServer: MachineQuestion["apiServer"];
  const askOfApiServers = async () => {
    apiServer = oldestApiServer(await Promise.all(others.map((peer) => apiServerOf(operation, peer))));
    if (apiServer && apiServer.minor < (kubeletVersion(config)?.minor ?? 0))
      throw new NotYet("an API server is older than its kubelet");
  };
  await operation
    .until(`the API servers of ${label(wanted)}`, askOfApiServers, Math.min(operation.timeoutMs, API_SERVER_WAIT_MS))
    .catch((error: unknown) => {
      // The guard has the better message.
      if (!(error instanceof TimedOut)) throw error;
    });
  return { clusterHasEtcd, apiServer };
}

async function apiServerOf(operation: Operation, peer: Peer) {
  const pods = await ifAnswered(componentPods(operation.connect(peer), BRIEFLY));
  return { apiServer: pods?.find(({ name }) => name === "kube-apiserver")?.images[0] };
}
