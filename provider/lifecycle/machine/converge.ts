// Create and update of a ConfigApply. Each step looks at the machine first, so an interrupted run can be repeated.
import { valueAt } from "../../config/document";
import { parseVersion } from "../../config/version";
import { retry, uncordon } from "../../kubernetes";
import { label, type Peer, usesKubernetes } from "../access";
import { hasEtcd } from "../cluster/etcd";
import { awaitHealthy } from "../cluster/health";
import { reachKubernetes } from "../cluster/kubernetes";
import { awaitSpareMember } from "../cluster/quorum";
import type { Operation } from "../operation";
import { type Change, configureBlank, reconfigure } from "./apply";
import { type Configured, findMachine } from "./find";
import { isOlder, needsUpgrade } from "./installer";
import { holds, identify, readConfig, type Sighting } from "./observe";
import { refuseUpgradeByPolicy } from "./plan";
import { retireReplaced } from "./remove";
import { isReplaced, type MachineInputs, type MachineRun, type MachineState, type Observed, type Roll } from "./state";
import { upgrade } from "./upgrade";

interface Convergence extends Change {
  /** The state, unless the machine is new. */
  readonly known?: MachineState;
  /** Absent outside a cluster and before its bootstrap, when there is no etcd to protect and no health to ask for. */
  readonly roll?: Roll;
}

export async function converge(
  operation: Operation,
  olds: MachineState | undefined,
  machine: MachineInputs,
  run: MachineRun,
): Promise<Observed> {
  const known = olds && !isReplaced(olds, machine) ? olds : undefined;
  const config = readConfig(operation, run.text, parseVersion(machine.osVersion, "osVersion"));
  const found = await findMachine(operation, machine, known);
  const before = found === "blank" ? undefined : found.sighting;
  if (before && !known) refuseOtherRole(machine, before);

  const roll = await rollOnceBootstrapped(operation, machine, run.roll);
  const beforeOutage = async (at: Peer) =>
    roll && machine.controlPlane ? awaitSpareMember(operation, at, roll) : undefined;
  const change: Convergence = { operation, machine, text: run.text, config, beforeOutage, known, roll };

  const replaced = olds && !known && olds.identity.nodeId !== before?.identity.nodeId;
  const retire = async () => !replaced || !run.roll || retireReplaced(operation, olds, machine, run.roll);
  const retired = await retire();
  const after =
    found === "blank"
      ? await upgradeIfNeeded(change, await configureBlank(change))
      : await changeConfigured(change, found);
  // Talos acts on a config a moment after it takes it, so health straight after a change may be the old config's.
  await awaitGate(change, after, before?.bootId === after.bootId && before.activeDigest !== after.activeDigest);
  // The last etcd member can go only once its replacement has joined.
  if (!retired) await retire();
  return conclude(change, after);
}

function refuseOtherRole(machine: MachineInputs, { active }: Sighting): void {
  const type = valueAt(active[0], ["machine", "type"]);
  if (machine.controlPlane || (type !== "controlplane" && type !== "init")) return;
  throw new Error(
    `${label(machine)} is a control plane, and the program gives it a worker's config. It was left alone`,
  );
}

/** Workers always come after the bootstrap. */
async function rollOnceBootstrapped(operation: Operation, machine: MachineInputs, roll?: Roll) {
  return roll && (!machine.controlPlane || (await hasEtcd(operation, [...roll.controlPlanes, ...roll.departing])))
    ? roll
    : undefined;
}

async function changeConfigured(change: Convergence, { client, sighting }: Configured): Promise<Sighting> {
  const { machine, known } = change;
  // Adoption. A config's installer image is often stale, so alone it is no reason to touch the machine.
  if (!known && holds(sighting, machine.digest)) return sighting;

  const apply = async (now: Sighting) =>
    known?.digest === machine.digest && holds(now, machine.digest)
      ? now
      : reconfigure(change, { client, sighting: now });
  // The installer reads the active config, so that goes first, unless it is for a minor release that is yet to come.
  const { version } = machine.installer;
  const forLaterRelease =
    version !== undefined &&
    isOlder(sighting.version, version) &&
    parseVersion(version, "osVersion").minor !== sighting.os.minor;
  if (forLaterRelease && client.node === machine.node) return apply(await upgradeIfNeeded(change, sighting));
  return upgradeIfNeeded(change, await apply(sighting));
}

async function upgradeIfNeeded(change: Convergence, sighting: Sighting): Promise<Sighting> {
  const { operation, machine, known, roll } = change;
  if (!machine.installer.explicit) return sighting;
  const schematic = await operation.until(`${label(machine)} to answer`, () =>
    operation.connect(machine).schematicId(),
  );
  if (!needsUpgrade(known?.installer, machine.installer, { version: sighting.version, schematic })) return sighting;
  if (known) refuseUpgradeByPolicy(machine);
  const drains = roll && usesKubernetes(roll.health);
  return upgrade(change, sighting, drains ? await reachKubernetes(operation, roll.controlPlanes) : undefined);
}

/** Holds the roll until the machine is healthy. */
async function awaitGate(
  { operation, machine, roll }: Convergence,
  { identity: { nodename } }: Sighting,
  settle: boolean,
) {
  if (!roll) return;
  await awaitHealthy(operation, [machine], roll, settle ? roll.settle : 0);
  if (!usesKubernetes(roll.health) || !nodename) return;
  // Whether or not this run drained it: an interrupted one may have.
  const kubernetes = await reachKubernetes(operation, roll.controlPlanes);
  await retry(`${label(machine)} could not be uncordoned`, operation, () => uncordon(kubernetes, nodename));
}

async function conclude({ operation, machine }: Convergence, sighting: Sighting): Promise<Observed> {
  const { explicit, version } = machine.installer;
  if (explicit && version !== undefined && version !== sighting.version) {
    operation.warn(
      `${label(machine)} runs Talos ${sighting.version}, not the program's ${version}, and was left on it`,
    );
  }
  const observed = { identity: sighting.identity, runningVersion: sighting.version, pending: false };
  if (sighting.activeDigest !== machine.digest) {
    operation.say(`${label(machine)}: the config is staged, and pending until the next boot`);
    return { ...observed, pending: true, stagedInBoot: sighting.bootId };
  }
  // A new hostname takes effect a moment after its config.
  return {
    ...observed,
    identity: await operation.until(`${label(machine)} to answer`, () => identify(operation.connect(machine))),
  };
}
