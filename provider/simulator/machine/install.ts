// From a first config to a running system, with or without an install.
import type { DiskSpec } from "../../clients/talos/hardware";
import { installedBy } from "../image";
import { Refusal } from "../refusal";
import type { Install } from "../settings";
import { sleep } from "../world";
import type { Boot } from "./boot";
import { installDiskOf } from "./disks";
import type { Machine } from "./machine";
import { INSTALLER_FAILURE, run, task } from "./sequences";

/** A node that got its first config goes on booting, unless it has to install Talos first. */
export function leaveMaintenance(machine: Machine): void {
  const boot = machine.boot!;
  const { install } = machine.config!;
  reopenApi(machine, boot);
  if (machine.installed || !install) {
    machine.startServices();
    return machine.after(machine.world.delays.identity, () => (boot.identified = true));
  }
  if (install.unattended) return installUnattended(machine);
  // Up to 1.12 nothing listens during the install.
  boot.listening = machine.release.oneApiServer;
  const steps = () =>
    task(boot, "install", async () => {
      await sleep(machine.world.delays.install, boot.ended.signal);
      const disk = installDiskOf(machine, install);
      const failure = disk ? installFailure(machine) : `lstat ${install.disk}: no such file or directory`;
      if (failure) {
        // The config had no partition to be saved on.
        machine.stored = undefined;
        throw new Refusal("UNKNOWN", `task "install" failed: ${failure}`);
      }
      finishInstall(machine, disk!, install);
      await sleep(machine.world.delays.identity, boot.ended.signal);
    });
  run(machine, { name: "install", stage: "installing", cause: "install", steps });
}

/** apid stops before it listens with mutual TLS, and its stop waits for each connection that is still in its handshake. */
function reopenApi(machine: Machine, boot: Boot): void {
  const { reopen, idleSocket } = machine.world.delays;
  const released = machine.listener.holdHandshakes(idleSocket, boot.ended.signal);
  if (!released && reopen === 0) return;
  boot.reopening = true;
  machine.world.spawn(machine, async () => {
    await released;
    await sleep(reopen, boot.ended.signal);
    boot.reopening = false;
    machine.changed();
  });
}

/** Talos looks at its `UnattendedInstallConfig` again after each change of the config or the disks. */
export function installUnattended(machine: Machine): void {
  const { boot, config, installed } = machine;
  const install = config?.install;
  if (!boot || installed || !install?.unattended || boot.install?.phase === "installing") return;
  const disk = installDiskOf(machine, install);
  boot.stage = "booting";
  boot.install = disk
    ? { phase: "installing", error: "" }
    : { phase: "pending", error: "no disk matched the selector" };
  machine.changed();
  if (!disk) return machine.record({ type: "failed", sequence: "install", reason: boot.install.error });
  machine.after(machine.world.delays.install, () => {
    const error = installFailure(machine);
    boot.install = {
      phase: error ? "failed" : install.reboots ? "waiting-for-reboot" : "installed",
      error: error ?? "",
    };
    if (error) return machine.record({ type: "failed", sequence: "install", reason: error });
    finishInstall(machine, disk, install);
    if (!install.reboots) return machine.startServices();
    machine.after(machine.world.delays.identity, () =>
      run(machine, { name: "reboot", stage: "rebooting", cause: "install" }),
    );
  });
}

function installFailure({ faults }: Machine): string | undefined {
  return faults.failFirstInstall ? INSTALLER_FAILURE : undefined;
}

function finishInstall(machine: Machine, disk: DiskSpec, install: Install): void {
  const os = machine.bootedFromIso && install.image ? installedBy(install.image, machine) : machine.os;
  machine.systemDisk = disk.devPath;
  machine.nextOs = { ...os, kernelArgs: machine.extraKernelArgs };
  machine.boot!.identified = true;
  machine.changed();
}
