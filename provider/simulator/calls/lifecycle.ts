import { createHash } from "node:crypto";
import type { Request } from "../../clients/talos/wire";
import { formatMemberId, isUp } from "../etcd";
import { BOOT_PARTITIONS, volumesOf } from "../machine/disks";
import type { Machine } from "../machine/machine";
import { reboot, reset, runInstaller, upgrade } from "../machine/sequences";
import { Refusal } from "../refusal";
import { sleep } from "../world";
import { anyEtcd } from "./etcd";
import { ADMIN, type Handlers, only, OPERATOR } from "./handler";

export const lifecycleCalls: Handlers<
  "Reboot" | "Reset" | "Upgrade" | "ImagePull" | "LegacyImagePull" | "LifecycleUpgrade"
> = {
  Reboot: { roles: OPERATOR, writes: true, run: (_, { machine }) => only({ actorId: reboot(machine, "request") }) },
  Reset: {
    roles: ADMIN,
    writes: true,
    run(request, { machine }) {
      return only({
        actorId: reset(machine, { graceful: request.graceful, reboot: request.reboot, wipe: wiped(machine, request) }),
      });
    },
  },
  Upgrade: {
    roles: ADMIN,
    writes: true,
    async run({ image, stage, force, preserve }, { machine, signal }) {
      if (machine.release.upgradeNeedsInstall) requireInstalled(machine);
      const failure = pullFailure(machine, image);
      if (failure) {
        await sleep(machine.world.delays.pullRetries, signal);
        throw new Refusal("UNKNOWN", `error validating installer image "${image}": ${failure}`);
      }
      if (machine.config?.controlPlane && !force && !(preserve && machine.release.preserveSkipsEtcdCheck))
        checkEtcd(machine);
      return only({ ack: "Upgrade request received", actorId: upgrade(machine, image, { stage, preserve }) });
    },
  },
  ImagePull: {
    roles: OPERATOR,
    writes: true,
    needs: "hasLifecycleService",
    run: ({ imageRef, containerd }, { machine }) => ({ name: pull(machine, imageRef, containerd?.namespace) }),
  },
  LegacyImagePull: {
    roles: OPERATOR,
    writes: true,
    needs: "pullsImagesOnRequest",
    run({ reference, namespace }, { machine }) {
      pull(machine, reference, namespace);
      return only({});
    },
  },
  LifecycleUpgrade: {
    roles: ADMIN,
    writes: true,
    needs: "hasLifecycleService",
    async *run({ source }, { machine, signal }) {
      const boot = machine.boot!;
      const name = source?.imageName;
      if (boot.installing)
        throw new Refusal("FAILED_PRECONDITION", "another installation/upgrade is already in progress");
      requireInstalled(machine);
      if (!name) throw new Refusal("INVALID_ARGUMENT", "installer image name is required");
      const image = boot.pulled.get(name);
      if (!image)
        throw new Refusal("INTERNAL", `upgrade failed: installer image "${name}" not found in containerd store`);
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

/** One try. Returns the image's name with its digest. */
function pull(machine: Machine, image: string, namespace?: string): string {
  const failure = pullFailure(machine, image);
  const failed = `failed to pull image "${image}"`;
  if (failure) throw new Refusal("NOT_FOUND", `error pulling image: ${failed}: ${failure}`);
  const { flakyPulls = 0 } = machine.faults;
  if (flakyPulls > 0) {
    machine.faults = { ...machine.faults, flakyPulls: flakyPulls - 1 };
    throw new Refusal("UNKNOWN", `${failed}: unexpected status from HEAD request: 503 Service Unavailable`);
  }
  const digest = createHash("sha256").update(image).digest("hex");
  const name = image.includes("@") ? image : `${image.replace(/:[\w.-]+$/, "")}@sha256:${digest}`;
  if (namespace !== "NS_CRI") machine.boot!.pulled.set(image, image).set(name, image);
  machine.record({ type: "pull", image, namespace: namespace === "NS_CRI" ? "cri" : "system" });
  return name;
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
  const labels = partitions.map(({ label }) => label);
  for (const label of labels) checkLabel(machine, label, labels);
  if (mode === "USER_DISKS") return [];
  return partitions.length === 0 ? ["system-disk"] : partitions.filter(({ wipe }) => wipe).map(({ label }) => label);
}

function checkLabel(machine: Machine, label: string, labels: string[]): void {
  const volume = volumesOf(machine)[label];
  if (!volume && ![...BOOT_PARTITIONS, "META", "STATE", "EPHEMERAL"].includes(label)) {
    const resource = `resource VolumeStatuses.block.talos.dev(runtime/${label}@undefined)`;
    throw new Refusal("UNKNOWN", `failed to get volume status with label "${label}": ${resource} doesn't exist`);
  }
  if (volume?.location === "" && !labels.includes("EPHEMERAL")) {
    const consequence = `"${label}" cannot be wiped without wiping "EPHEMERAL"`;
    throw new Refusal(
      "UNKNOWN",
      `failed to reset: volume "${label}" resides on volume "EPHEMERAL", and therefore ${consequence}`,
    );
  }
}
