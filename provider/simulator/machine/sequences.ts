// What a machine does on its way down: reboot, upgrade and reset.
import { randomUUID } from "node:crypto";
import type { Stage } from "../../clients/talos/resources";
import { checkOsUpgrade } from "../../config/compatibility";
import { formatVersion } from "../../core/version";
import { installedBy } from "../image";
import type { RebootCause } from "../record";
import { Refusal } from "../refusal";
import { releaseOf } from "../release";
import { sleep } from "../world";
import type { Boot } from "./boot";
import { wipe } from "./disks";
import { type Machine, UPGRADE_KEY } from "./machine";

export const INSTALLER_FAILURE = "failed to install bootloader: input/output error";

interface Sequence {
  readonly name: string;
  readonly stage: Stage;
  readonly cause: RebootCause;
  /** What comes between the start and the stop of all services. It may throw a `Refusal`, which fails the sequence. */
  readonly steps?: (boot: Boot) => Promise<void>;
  /** What comes after the stop of all services. */
  readonly finish?: () => void;
  readonly powerOff?: boolean;
}

/** Starts a sequence in the background, and returns its actor id. */
export function run(machine: Machine, sequence: Sequence): string {
  const { name, stage, cause, steps } = sequence;
  const boot = machine.boot!;
  const actorId = randomUUID();
  const fail = (error: string) => boot.publish({ type: "sequence", sequence: name, action: "NOOP", error }, actorId);
  if (boot.sequence) {
    // Talos publishes this one without the actor id.
    boot.publish({
      type: "sequence",
      sequence: name,
      action: "NOOP",
      error: "sequence not started: locked",
      locked: true,
    });
    return actorId;
  }
  boot.sequence = { name, actorId, byApply: cause === "apply" };
  boot.stage = stage;
  machine.changed();
  machine.world.spawn(machine, async () => {
    // The first install has no services to stop. The others leave a client the time to open its stream of events.
    const half = () => sleep(cause === "install" ? 0 : machine.world.delays.shutdown / 2, boot.ended.signal);
    await half();
    // On the start of a reboot, and on stopAllServices, talosctl looks away for a second, and would miss a whole
    // simulated reboot. So only a reset, for which it waits on that task, sends one of them.
    if (name !== "reboot") boot.publish({ type: "sequence", sequence: name, action: "START" }, actorId);
    const failure = await steps?.(boot).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      fail(`sequence failed: ${error.message}`);
      machine.record({ type: "failed", sequence: name, reason: error.message });
      return error;
    });
    if (name === "reset" && !failure) await task(boot, "stopAllServices", () => {});
    await half();
    const { machinedGone } = machine.world.delays;
    boot.machinedGone = true;
    if (machinedGone > 0) await sleep(machinedGone, boot.ended.signal);
    // After a failure Talos reboots as it is.
    const staysOff = sequence.powerOff && !failure;
    machine.record(staysOff ? { type: "power-off" } : { type: "reboot", cause: failure ? "failure" : cause });
    if (!failure) sequence.finish?.();
    machine.powerOff();
    if (!staysOff && !machine.faults.neverReturns) machine.powerOn();
  });
  return actorId;
}

export async function task(boot: Boot, name: string, work: () => Promise<void> | void): Promise<void> {
  boot.publish({ type: "task", task: name, action: "START" }, boot.sequence?.actorId);
  await work();
  boot.ended.signal.throwIfAborted();
  boot.publish({ type: "task", task: name, action: "STOP" }, boot.sequence?.actorId);
}

async function drain(machine: Machine, boot: Boot): Promise<void> {
  if (!machine.config?.kubernetes.registers || !machine.cluster?.hasApi) return;
  machine.record({ type: "drain" });
  await task(boot, "cordonAndDrainNode", () => machine.cluster?.kubernetes?.drain(machine));
}

export function reboot(machine: Machine, cause: RebootCause): string {
  return run(machine, { name: "reboot", stage: "rebooting", cause });
}

/** Runs an upgrade's installer. Returns why it failed, if it did. */
export async function runInstaller(machine: Machine, image: string, call: "legacy" | "lifecycle", signal: AbortSignal) {
  await sleep(machine.world.delays.install, signal);
  const next = installedBy(image, machine);
  const unsupported = checkOsUpgrade(machine.os.version, next.version)?.message;
  if (unsupported) return `pre-flight checks failed: ${unsupported}`;
  if (machine.faults.failInstaller) return INSTALLER_FAILURE;
  // LifecycleService does not pass the config's kernel arguments to the installer.
  machine.nextOs = { ...next, kernelArgs: call === "legacy" ? machine.extraKernelArgs : [] };
  if (machine.hasMeta) machine.meta.set(UPGRADE_KEY, "A");
  machine.changed();
  machine.record({ type: "upgrade", image, from: machine.tag, to: formatVersion(next.version), call });
  return undefined;
}

export function upgrade(
  machine: Machine,
  image: string,
  { stage: staged, preserve }: { stage: boolean; preserve: boolean },
): string {
  const steps = async (boot: Boot) => {
    if (!staged) await drain(machine, boot);
    // A later release that installs an earlier one loses the data too, but does not leave etcd first.
    const leaves = !staged && !preserve && machine.release.upgradeWipesData;
    if (leaves && machine.etcdData && boot.etcd === "running") await task(boot, "leaveEtcd", () => leaveEtcd(machine));
    boot.workloads?.stop();
    machine.changed();
    await task(boot, "upgrade", async () => {
      const failure = await runInstaller(machine, image, "legacy", boot.ended.signal);
      if (failure) throw new Refusal("UNKNOWN", `task "upgrade" failed: exit code 1: ${failure}`);
    });
  };
  const finish = () => {
    if (!preserve && releaseOf(machine.nextOs!.version).upgradeWipesData) wipe(machine, ["EPHEMERAL"]);
  };
  return run(machine, {
    name: staged ? "stageUpgrade" : "upgrade",
    stage: "upgrading",
    cause: "upgrade",
    steps,
    finish,
  });
}

/** Removes the machine's own member, stops its etcd and deletes the data. */
export function leaveEtcd(machine: Machine): void {
  const member = machine.etcdData!;
  if (member.etcd.members.includes(member)) member.etcd.remove(member);
  machine.record({ type: "etcd-leave", etcd: member.etcd.number });
  machine.boot!.etcd = "stopped";
  machine.etcdData = undefined;
  machine.changed();
}

/** `wipe` holds partition labels, or `system-disk` for all of them and Talos itself. */
export function reset(machine: Machine, request: { graceful: boolean; reboot: boolean; wipe: string[] }): string {
  const steps = async (boot: Boot) => {
    machine.record({ type: "reset", ...request });
    if (!request.graceful) return;
    await drain(machine, boot);
    if (machine.etcdData && boot.etcd === "running") await task(boot, "leaveEtcd", () => leaveEtcd(machine));
  };
  const finish = () => wipe(machine, request.wipe);
  return run(machine, { name: "reset", stage: "resetting", cause: "reset", steps, finish, powerOff: !request.reboot });
}
