import type { Request } from "../../clients/talos/wire";
import { formatMemberId, isUp } from "../etcd";
import type { Machine } from "../machine/machine";
import { hasVolume, reboot, reset, runInstaller, upgrade } from "../machine/sequences";
import { Refusal } from "../refusal";
import { anyEtcd } from "./etcd";
import { ADMIN, type Handlers, only, OPERATOR } from "./handler";

const PARTITIONS = ["EFI", "BIOS", "BOOT", "META", "STATE", "EPHEMERAL"];

export const lifecycleCalls: Handlers<"Reboot" | "Reset" | "Upgrade" | "ImagePull" | "LifecycleUpgrade"> = {
  Reboot: { roles: OPERATOR, run: (_, { machine }) => only({ actorId: reboot(machine, "request") }) },
  Reset: {
    roles: ADMIN,
    run(request, { machine }) {
      return only({
        actorId: reset(machine, { graceful: request.graceful, reboot: request.reboot, wipe: wiped(machine, request) }),
      });
    },
  },
  Upgrade: {
    roles: ADMIN,
    run({ image, stage, force, preserve }, { machine }) {
      if (machine.runs(14)) requireInstalled(machine);
      const failure = pullFailure(machine, image);
      if (failure) throw new Refusal("UNKNOWN", `error validating installer image "${image}": ${failure}`);
      if (machine.config?.controlPlane && !force && !(preserve && machine.runs(14))) checkEtcd(machine);
      return only({ ack: "Upgrade request received", actorId: upgrade(machine, image, stage) });
    },
  },
  ImagePull: {
    roles: OPERATOR,
    since: 13,
    run({ imageRef }, { machine }) {
      const failure = pullFailure(machine, imageRef);
      if (failure) throw new Refusal("NOT_FOUND", `error pulling image: ${failure}`);
      machine.boot!.pulled.add(imageRef);
      return { name: imageRef };
    },
  },
  LifecycleUpgrade: {
    roles: ADMIN,
    since: 13,
    async *run({ source }, { machine, signal }) {
      const boot = machine.boot!;
      const image = source?.imageName;
      if (boot.installing)
        throw new Refusal("FAILED_PRECONDITION", "another installation/upgrade is already in progress");
      requireInstalled(machine);
      if (!image) throw new Refusal("INVALID_ARGUMENT", "installer image name is required");
      if (!boot.pulled.has(image))
        throw new Refusal("INTERNAL", `upgrade failed: installer image "${image}" not found`);
      boot.installing = true;
      try {
        yield { progress: { message: `running the installer of ${image}` } };
        const failure = await runInstaller(machine, image, "lifecycle", signal);
        if (failure) machine.record({ type: "failed", sequence: "upgrade", reason: failure });
        yield { progress: { message: failure ?? "installation complete" } };
        yield { progress: { exitCode: failure ? 1 : 0 } };
      } finally {
        boot.installing = false;
      }
    },
  },
};

function requireInstalled(machine: Machine): void {
  if (!machine.installed) throw new Refusal("FAILED_PRECONDITION", "machine is not installed");
}

function pullFailure(machine: Machine, image: string): string | undefined {
  if (!/^\w[\w.:/@-]*$/.test(image)) return "invalid reference format";
  return machine.faults.failPull ? `failed to resolve reference "${image}": not found` : undefined;
}

function checkEtcd(machine: Machine): void {
  const { members } = anyEtcd(machine);
  const refuse = (reason: string) => new Refusal("UNKNOWN", `error validating etcd for upgrade: ${reason}`);
  if (members.length === 2)
    throw refuse("etcd member count(2) is insufficient to maintain quorum if upgrade commences");
  const sick = members.find((member) => member.learner || !isUp(member));
  if (sick) {
    throw refuse(
      `etcd member ${formatMemberId(sick.id)} is not healthy; all members must be healthy to perform an upgrade`,
    );
  }
}

function wiped(machine: Machine, request: Request<"Reset">): string[] {
  const { mode, systemPartitionsToWipe: partitions, userDisksToWipe: disks } = request;
  const invalid = (field: string) =>
    new Refusal("UNKNOWN", `reset failed: invalid input, wipe mode ${mode} doesn't support ${field} parameter`);
  if (disks.length > 0 && mode === "SYSTEM_DISK") throw invalid("UserDisksToWipe");
  if (disks.length > 0) throw new Refusal("UNKNOWN", `reset user disk failed: device ${disks[0]} wasn't found`);
  if (partitions.length > 0 && mode === "USER_DISKS") throw invalid("SystemPartitionsToWipe");
  const unknown = partitions.find(({ label }) => !PARTITIONS.includes(label) && !hasVolume(machine, label));
  if (unknown) throw new Refusal("UNKNOWN", `failed to get volume status with label "${unknown.label}": not found`);
  if (mode === "USER_DISKS") return [];
  return partitions.length === 0 ? ["system-disk"] : partitions.filter(({ wipe }) => wipe).map(({ label }) => label);
}
