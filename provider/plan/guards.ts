// Machines that must not get the program's config, whatever that config says.
import type { Config } from "../config/document";
import { ConfigError } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { isList, valueAt } from "../core/value";
import type { Version } from "../core/version";
import { type GuardedChange, refuseUnlessAllowed } from "./allow-changes";
import { staticNodeName } from "./breaking-changes";
import { kubeletVersion } from "./components";
import { type Claimant, isOtherStacks } from "./mark";
import { label, type Peer } from "./peer";
import { type Identity, isControlPlane, type Sighting } from "./sight";

export const IS_IT_NEW = "if the machine was reset or replaced, say so with a new machineId";

const refusal = (message: string, fix: string) => new ConfigError([{ message, fix }]);

export function trustsOtherCa(machine: Peer): ConfigError {
  return refusal(
    `${label(machine)} has a certificate of another CA, so it does not trust these secrets`,
    "if the Cluster or the ClusterSecrets was renamed or moved, give it its old name again: the old secrets are " +
      "still in the state. After an `up`, rename it with an alias. " +
      `To adopt a running cluster, give its secrets as \`existing\`. And ${IS_IT_NEW}`,
  );
}

export function turnedBlank(machine: Peer): ConfigError {
  return refusal(
    `${label(machine)} was configured, but what answers there is in maintenance mode. ` +
      "That cannot be verified, so it was sent no secrets",
    IS_IT_NEW,
  );
}

export function isAnotherMachine(machine: Peer): ConfigError {
  return refusal(
    `another machine of this cluster answers for ${label(machine)}, and was left alone`,
    `correct the address; ${IS_IT_NEW}`,
  );
}

export function refuseTakeOver(
  machine: Peer,
  { mark }: Sighting,
  claimant: Claimant,
  allowed: readonly GuardedChange[],
) {
  if (!isOtherStacks(mark, claimant)) return;
  const message = `${label(machine)} belongs to the stack ${mark.stack}`;
  const otherwise = 'correct the address, or drop the node from that stack with onDestroy: "leave"';
  refuseUnlessAllowed([{ change: "takeOver", message, otherwise }], allowed);
}

export function cannotBecomeWorker(machine: Peer): ConfigError {
  return refusal(
    `${label(machine)} is a control plane, and the program gives it a worker's config. Its etcd member would be left behind`,
    'correct the address, or remove the node with onDestroy: "reset" and then add it again as a worker',
  );
}

export function refuseOtherRole(machine: Peer & { readonly controlPlane: boolean }, seen: Sighting): void {
  if (!machine.controlPlane && isControlPlane(seen)) throw cannotBecomeWorker(machine);
}

/** Talos accepts kernel arguments for such a machine, and never uses them. */
export function refuseInertKernelArguments(machine: Peer, { bootsUki }: Sighting, before: Config, after: Config): void {
  const argumentsIn = (config: Config) => {
    const list = valueAt(config[0], ["machine", "install", "extraKernelArgs"]);
    return isList(list) ? list : [];
  };
  const isAdded = argumentsIn(after).some((each) => !hasUnknown(each) && !argumentsIn(before).includes(each));
  if (!bootsUki || !isAdded) return;
  throw refusal(
    `${label(machine)} boots a unified kernel image, so new kernel arguments in its config would have no effect`,
    "put them in a schematic, or give them only to the nodes that boot with GRUB",
  );
}

export const isInit = (config: Config) => valueAt(config[0], ["machine", "type"]) === "init";

/** A machine of type init starts an etcd whenever it has no data, whether or not the cluster has one. */
export function refuseSecondEtcd(machine: Peer, wanted: Config, seen: Sighting | undefined, clusterHasEtcd: boolean) {
  if (!isInit(wanted) || seen?.hasEtcdData || (seen && isInit(seen.active))) return;
  // A worker has an API only if a control plane runs.
  if (!clusterHasEtcd && !(seen && !isControlPlane(seen))) return;
  throw refusal(
    `${label(machine)} is of type init and has no etcd data, so it would start a second etcd`,
    "make its type controlplane",
  );
}

/** To join, Talos first removes the member with its own hostname, which etcd refuses for the last one. */
export function refuseNamesake(machine: Peer, config: Config, last: Identity): void {
  if (staticNodeName(config)?.split(".")[0] !== last.hostname?.toLowerCase()) return;
  throw refusal(
    `${label(machine)} replaces the only etcd member, and cannot join under the same hostname`,
    "give it another",
  );
}

export const changesKubelet = (before: Config | undefined, after: Config) =>
  (before && kubeletVersion(before))?.minor !== kubeletVersion(after)?.minor;

/** Kubernetes does not support a kubelet of a later minor release than an API server. */
export function refuseNewerKubelet(machine: Peer, before: Config | undefined, after: Config, apiServer?: Version) {
  const next = kubeletVersion(after);
  if (!apiServer || !next || next.minor <= apiServer.minor || !changesKubelet(before, after)) return;
  throw refusal(
    `${label(machine)} would run the kubelet 1.${next.minor}, which is newer than the API server's 1.${apiServer.minor}`,
    "upgrade the control planes first; with --target or --exclude, let the run include them",
  );
}
