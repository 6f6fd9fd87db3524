import type { Mapping } from "../../../core/value";
import { dotted, first, type Section } from "../section";
import { diskMatch, diskOfMatch, diskSelectorMatch } from "../selectors";
import { compact, isSet, isTrue, known, mapOf, mapsOf, pick, textOf } from "../values";

export const install: Section = {
  name: "machine.install",
  since: 14,
  fields: { install: dotted("machine.install") },
  kinds: ["UnattendedInstallConfig"],
  clashes: ["UnattendedInstallConfig"],
  lift(machine) {
    const document = first(machine, "UnattendedInstallConfig");
    if (!document) return undefined;
    // The document wipes by default, and v1alpha1 does not.
    const { diskSelector, wipe = true } = mapOf(document.provisioning);
    const disk = diskOfMatch(textOf(mapOf(diskSelector).match));
    return { install: compact({ disk, image: mapOf(document.installer).image, wipe, grubUseUKICmdline: true }) };
  },
  lower({ install }, out, machine) {
    if (!isSet(install)) return;
    // Talos has ignored `bootloader` since 1.5.
    const { disk, diskSelector, image, wipe, bootloader, legacyBIOSSupport, grubUseUKICmdline, ...others } =
      mapOf(install);
    out.keepIfSet(["install"], {
      ...others,
      legacyBIOSSupport: isTrue(legacyBIOSSupport) || undefined,
      grubUseUKICmdline: known(grubUseUKICmdline) === false || undefined,
    });
    const current = textOf(mapOf(mapOf(first(machine, "UnattendedInstallConfig")?.provisioning).diskSelector).match);
    let match: string | undefined;
    if (diskSelector) match = diskSelectorMatch(mapOf(diskSelector));
    else if (isSet(disk)) match = diskMatch(textOf(disk));
    // An expression that no classic patch can have taken away, since none could see it.
    else if (!out.kept && !diskOfMatch(current) && !current.endsWith("!disk.cdrom")) match = current;
    if (!match) out.keep(["install"], "UnattendedInstallConfig needs a disk or a valid disk selector");
    const provisioning = compact({ diskSelector: compact({ match }), wipe: wipe ?? false });
    out.emit("UnattendedInstallConfig", { installer: compact({ image }), provisioning });
  },
};

const VOLUMES = { state: "STATE", ephemeral: "EPHEMERAL" };

function classicEncryption(encryption: Mapping): Mapping {
  const keys = mapsOf(encryption.keys).map(({ lockToState, tpm, ...key }) =>
    tpm ? { ...key, tpm: pick(mapOf(tpm), ["checkSecurebootStatusOnEnroll"]) } : key,
  );
  return { ...pick(encryption, ["provider", "cipher", "keySize", "blockSize", "options"]), keys };
}

export const systemDiskEncryption: Section = {
  name: "machine.systemDiskEncryption",
  since: 12,
  fields: {
    state: dotted("machine.systemDiskEncryption.state"),
    ephemeral: dotted("machine.systemDiskEncryption.ephemeral"),
  },
  kinds: ["VolumeConfig"],
  sharesDocuments: true,
  lift(machine) {
    const lifted = Object.entries(VOLUMES).flatMap(([key, name]) => {
      const encryption = machine.documents("VolumeConfig").find((volume) => volume.name === name)?.encryption;
      return isSet(encryption) ? [[key, classicEncryption(mapOf(encryption))] as const] : [];
    });
    return Object.fromEntries(lifted);
  },
  lower(settings, out) {
    for (const [key, name] of Object.entries(VOLUMES)) {
      if (!settings[key]) continue;
      const encryption = mapOf(settings[key]);
      out.emit("VolumeConfig", { name, encryption: { ...encryption, provider: encryption.provider || "luks2" } });
    }
  },
};

export const disks: Section = {
  name: "machine.disks",
  since: 14,
  fields: { disks: dotted("machine.disks") },
  kinds: [],
  lower({ disks }, out) {
    if (isSet(disks)) out.keep(["disks"], "a UserVolumeConfig would partition the disk anew");
  },
};
