// Which disk a config installs to, and the partitions on it.
import type { DiskSpec, VolumeSpec } from "../../clients/talos/hardware";
import { matchesDisk } from "../../plan/hardware/selectors";
import { type Install, PROMOTABLE_VOLUMES } from "../settings";
import type { Machine } from "./machine";

export const BOOT_PARTITIONS = ["EFI", "BIOS", "BOOT"];

/** A spec under the names that Talos gives its fields in CEL and YAML. */
export function inSnakeCase(spec: object): Record<string, unknown> {
  const rename = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(spec).map(([key, value]) => [rename(key), value]));
}

export function installDiskOf({ facts }: Machine, { disk, match }: Install): DiskSpec | undefined {
  return facts.disks.find((each) =>
    match ? matchesDisk(match, each) : [each.devPath, ...each.symlinks].includes(disk),
  );
}

/** Makes the partitions that the config asks for and the disk lacks. Those that exist stay as they are. */
export function provision(machine: Machine): void {
  const { config, partitions, release } = machine;
  const own = release.hasPromotableVolumes ? config!.partitionedVolumes : [];
  for (const label of ["STATE", "EPHEMERAL", ...own]) {
    if (!partitions.has(label)) partitions.set(label, { encrypted: config!.encryptedVolumes.includes(label) });
  }
}

/** By label. A machine without a config has only META. */
export function volumesOf(machine: Machine): Record<string, VolumeSpec> {
  const { partitions, systemDisk = "", config, release } = machine;
  const common = { phase: "ready" as const, errorMessage: "", configuredEncryptionKeys: [] };
  const directory = {
    ...common,
    type: "directory",
    location: "",
    parentLocation: "",
    encryptionProvider: "none",
  } as const;
  const directories = config && release.hasPromotableVolumes ? PROMOTABLE_VOLUMES : [];
  const labels = [...(machine.installed && machine.hasMeta ? ["META"] : []), ...(config ? partitions.keys() : [])];
  const partition = (label: string, index: number): VolumeSpec => ({
    ...common,
    type: "partition",
    location: `${systemDisk.replace(/\d$/, "$&p")}${BOOT_PARTITIONS.length + index + 1}`,
    parentLocation: systemDisk,
    encryptionProvider: partitions.get(label)?.encrypted ? "luks2" : "none",
  });
  return {
    ...Object.fromEntries(directories.map((label) => [label, directory])),
    ...Object.fromEntries(labels.map((label, index) => [label, partition(label, index)])),
  };
}

/** `labels` are those of partitions, or `system-disk` for all of them and Talos itself. */
export function wipe(machine: Machine, labels: readonly string[]): void {
  const wipes = (label: string) => labels.includes(label) || labels.includes("system-disk");
  if (wipes(machine.partitions.has("ETCD") ? "ETCD" : "EPHEMERAL")) machine.etcdData = undefined;
  if (wipes("EPHEMERAL")) {
    machine.versions.clear();
    machine.upload = undefined;
  }
  if (wipes("STATE")) machine.forgetState();
  if (wipes("system-disk")) machine.systemDisk = undefined;
  if (wipes("META")) machine.meta.clear();
  for (const label of [...machine.partitions.keys()].filter(wipes)) machine.partitions.delete(label);
}
