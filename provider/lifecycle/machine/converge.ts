// Create and update of a ConfigApply. Each step looks at the machine first, so an interrupted run can be repeated.
import { parseVersion } from "../../core/version";
import { label, usesKubernetes } from "../access";
import { reachKubernetes } from "../cluster/kubernetes";
import type { Operation } from "../operation";
import { type Change, configureBlank, reconfigure } from "./apply";
import { type Configured, findMachine } from "./find";
import { Gate } from "./gate";
import { refuseNamesake, refuseOtherRole, refuseSecondEtcd } from "./guards";
import { isOlder, needsUpgrade } from "./installer";
import { holds, identify, readConfig, type Sighting } from "./observe";
import { refuseUpgradeByPolicy } from "./plan";
import type { Progress } from "./progress";
import { retireReplaced } from "./remove";
import { isReplaced, type MachineRun, type MachineState, type Observed } from "./state";
import { upgrade } from "./upgrade";

interface Convergence extends Change {
  /** The state, unless the machine is new. */
  readonly known?: MachineState;
  readonly gate: Gate;
  readonly progress: Progress;
  readonly wasBlank: boolean;
}

export async function converge(
  operation: Operation,
  olds: MachineState | undefined,
  progress: Progress,
  run: MachineRun,
): Promise<Observed> {
  const { machine } = progress;
  const known = olds && !isReplaced(olds, machine) ? olds : undefined;
  const config = readConfig(operation, run.text, parseVersion(machine.osVersion, "osVersion"));
  const found = await findMachine(operation, machine, known);
  const configured = found === "blank" ? undefined : found;
  progress.foundConfigured = known ? known.foundConfigured : configured && true;
  const gate = await Gate.before(operation, machine, configured, run.roll);
  if (configured && !known) refuseOtherRole(machine, configured.sighting.active);
  if (!configured && gate.roll) refuseSecondEtcd(machine, config);

  const replaced = olds && !known && olds.identity.nodeId !== configured?.sighting.identity.nodeId;
  const retire = async () => !replaced || !run.roll || retireReplaced(operation, olds, machine, run.roll);
  const retired = await retire();
  if (!retired) {
    refuseNamesake(machine, config, olds!.identity);
    progress.keepOldMachine();
  }

  const change: Convergence = {
    operation,
    machine,
    text: run.text,
    config,
    known,
    gate,
    progress,
    wasBlank: !configured,
    beforeOutage: (at) => gate.beforeOutage(at),
    beforeChange: () => configured && progress.begin(known, configured.sighting),
  };
  const after = await (configured ? changeConfigured(change, configured) : changeBlank(change));
  progress.reach(after);
  await gate.after(after);
  // The last etcd member can go only once its replacement has joined.
  if (!retired) await retire();
  return conclude(change, after);
}

async function changeBlank(change: Convergence): Promise<Sighting> {
  const sighting = await configureBlank(change);
  change.progress.begin(undefined, sighting);
  return upgradeIfNeeded(change, sighting);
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
  const {
    operation,
    machine,
    known,
    gate: { roll },
  } = change;
  if (!machine.installer.explicit) return sighting;
  const schematic = await operation.until(`${label(machine)} to answer`, () =>
    operation.connect(machine).schematicId(),
  );
  if (!needsUpgrade(known?.installer, machine.installer, { version: sighting.version, schematic })) return sighting;
  if (!change.wasBlank) refuseUpgradeByPolicy(machine);
  const drains = roll && usesKubernetes(roll.health);
  const upgraded = await upgrade(
    change,
    sighting,
    drains ? await reachKubernetes(operation, roll.controlPlanes) : undefined,
  );
  change.progress.upgraded(upgraded);
  return upgraded;
}

async function conclude({ operation, machine, progress }: Convergence, sighting: Sighting): Promise<Observed> {
  const { explicit, version } = machine.installer;
  if (explicit && version !== undefined && version !== sighting.version) {
    operation.warn(
      `${label(machine)} runs Talos ${sighting.version}, not the program's ${version}, and was left on it`,
    );
  }
  const observed = {
    identity: sighting.identity,
    runningVersion: sighting.version,
    pending: false,
    foundConfigured: progress.foundConfigured,
  };
  if (sighting.activeDigest !== machine.digest) {
    operation.say(`${label(machine)}: the config is staged, and pending until the next boot`);
    return { ...observed, pending: true, stagedInBoot: sighting.bootId };
  }
  // A new hostname takes effect a moment after its config.
  const identity = await operation.until(`${label(machine)} to answer`, () => identify(operation.connect(machine)));
  return { ...observed, identity };
}
