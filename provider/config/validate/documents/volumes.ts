import { atLeast } from "../../../core/version";
import { checkExpression } from "../cel";
import type { Context, DocumentRules } from "../context";
import { type Field, forEachRepeat } from "../field";
import { bytes, checkMinimumDuration, checkNotNegative } from "../syntax";

/** Each volume that VolumeConfig may name, with the minor release from which it may. */
const SYSTEM_VOLUMES = { EPHEMERAL: 8, IMAGECACHE: 9, STATE: 11, ETCD: 14, CRI: 14, KUBELET: 14, LOG: 14 };
/** A partition label holds 36 characters, and Talos takes two for a prefix. */
const LABEL_LENGTH = 34;
const KEY_KINDS = ["static", "nodeID", "kms", "tpm"];

export const VOLUME_RULES: DocumentRules = {
  VolumeConfig: checkSystemVolume,
  UserVolumeConfig: checkUserVolume,
  RawVolumeConfig: checkPartition,
  SwapVolumeConfig: checkPartition,
  ExistingVolumeConfig(volume, context) {
    checkName(volume, Infinity);
    checkExpression(volume.get("discovery", "volumeSelector", "match"), "volume", context, "required");
    checkMaintenance(volume);
  },
  ExternalVolumeConfig(volume) {
    checkName(volume, LABEL_LENGTH);
    const type = volume.get("filesystemType");
    type.expectOneOf(["virtiofs"]);
    if (type.is("virtiofs")) volume.get("mount", "virtiofs", "tag").require("the tag of the host's shared folder");
  },
  FilesystemTrimConfig: (trim) => checkNotNegative(trim.get("interval")),
  FilesystemScrubConfig: (scrub) => checkMinimumDuration(scrub.get("interval"), 10),
  ZswapConfig: (zswap) => zswap.get("maxPoolPercent").expectBetween(0, 100),
};

function checkName(volume: Field, maxLength: number): void {
  const isValid = (name: string) => /^[A-Za-z\d-]+$/.test(name) && name.length <= maxLength;
  const length = maxLength === Infinity ? "" : `1 to ${maxLength} `;
  volume.get("name").expect(isValid, "a valid volume name", `use ${length}ASCII letters, digits and hyphens`);
}

function checkSystemVolume(volume: Field, context: Context): void {
  const [name, provisioning] = [volume.get("name"), volume.get("provisioning")];
  const names = Object.entries(SYSTEM_VOLUMES).flatMap(([label, minor]) => (atLeast(context.os, minor) ? [label] : []));
  const fix = `use one of ${names.join(", ")}; a volume of your own is a UserVolumeConfig`;
  name.expect((text) => names.includes(text), "a system volume that this Talos release can configure", fix);

  checkExpression(provisioning.get("diskSelector", "match"), "disk", context);
  checkSizes(provisioning, context);
  checkEncryption(volume.get("encryption"));
  checkMaintenance(volume);

  const refuse = (settings: Field[]) => refuseSettings(settings, `the ${name.text} volume`);
  const mount = context.release.systemVolumeMounts ? volume.get("mount").entries : [];
  if (name.is("STATE")) {
    const keys = volume.get("encryption", "keys").items;
    const locks = keys.map((key) => key.get("lockToState")).filter((lock) => lock.filled);
    refuse([...provisioningSettings(provisioning), ...locks, ...mount]);
  } else if (name.is("IMAGECACHE")) {
    refuse([...mount, volume.get("filesystem", "xfs")]);
  } else if (name.is("ETCD", "CRI", "KUBELET", "LOG") && provisioningSettings(provisioning).length === 0) {
    refuseSettings(mount, `the ${name.text} volume, unless provisioning gives it a partition`);
  }
}

function checkUserVolume(volume: Field, context: Context): void {
  const [type, provisioning] = [volume.get("volumeType"), volume.get("provisioning")];
  checkName(volume, LABEL_LENGTH);
  checkMaintenance(volume);
  type.expectOneOf(["", "partition", "disk", "directory"]);

  const [encryption, filesystem] = [volume.get("encryption"), volume.get("filesystem")];
  if (type.is("directory")) {
    const formatting = filesystem.entries.filter((entry) => entry.key !== "type" || entry.isNot("", "none"));
    const settings = [...provisioningSettings(provisioning), ...formatting, ...volume.get("mount").entries];
    refuseSettings(isEncrypted(encryption) ? [...settings, encryption] : settings, "volumeType directory");
    return;
  }
  if (!type.is("", "partition", "disk")) return;
  checkExpression(provisioning.get("diskSelector", "match"), "disk", context, "required");
  checkFilesystem(filesystem, context);
  checkEncryption(encryption);
  if (type.is("disk")) {
    const sizing = provisioningSettings(provisioning).filter((setting) => setting.key !== "match");
    refuseSettings(sizing, "volumeType disk, which takes the whole disk");
  } else checkSizes(provisioning, context, "required");
}

function checkPartition(volume: Field, context: Context): void {
  checkName(volume, LABEL_LENGTH);
  checkExpression(volume.get("provisioning", "diskSelector", "match"), "disk", context, "required");
  checkSizes(volume.get("provisioning"), context, "required");
  checkEncryption(volume.get("encryption"));
}

/** The settings that are written, or that are unknown. */
function provisioningSettings(provisioning: Field): Field[] {
  const texts = [provisioning.get("diskSelector", "match"), provisioning.get("minSize"), provisioning.get("maxSize")];
  const grow = provisioning.get("grow");
  return [...texts.filter((text) => !text.empty), ...(grow.absent ? [] : [grow])];
}

function refuseSettings(settings: Field[], subject: string): void {
  for (const setting of settings) if (setting.present) setting.error(`is not allowed for ${subject}`, "remove it");
}

function checkSizes(provisioning: Field, context: Context, need?: "required"): void {
  const [min, max] = [provisioning.get("minSize"), provisioning.get("maxSize")];
  if (need && min.empty && max.empty) provisioning.error("the volume has no size", "set minSize, maxSize or both");
  if (context.release.negativeVolumeSizes && min.text?.startsWith("-"))
    min.error("cannot be negative", "only maxSize may be negative");
  else checkSizeOrder(min, max);
}

/** A maximum that is negative or a percentage depends on the disk, and is not compared. */
export function checkSizeOrder(min: Field, max: Field): void {
  if (max.text?.startsWith("-") || !(bytes(min) > bytes(max))) return;
  min.error(`minSize ${min.quoted} is greater than maxSize ${max.quoted}`, "lower minSize, or raise maxSize", max);
}

function checkFilesystem(filesystem: Field, context: Context): void {
  const type = filesystem.get("type");
  if (type.isNot("none")) type.expectOneOf(["", "xfs", "ext4", ...(context.release.btrfs ? ["btrfs"] : [])]);
  if (!type.is("ext4", "btrfs")) return;
  const [quota, xfs] = [filesystem.get("projectQuotaSupport"), filesystem.get("xfs")];
  for (const option of [...(quota.filled ? [quota] : []), ...(xfs.present ? [xfs] : [])]) {
    option.error(`${option.key} works only with xfs, not ${type.text}`, "remove it, or set type: xfs", type);
  }
}

function checkMaintenance(volume: Field): void {
  checkNotNegative(volume.get("trim", "interval"));
  checkMinimumDuration(volume.get("scrub", "interval"), 10);
}

function isEncrypted(encryption: Field): boolean {
  return encryption.get("provider").isNot("", "none") || encryption.get("keys").filled;
}

function checkEncryption(encryption: Field): void {
  if (!isEncrypted(encryption)) return;
  encryption.get("provider").expectOneOf(["luks2"]);
  checkEncryptionKeys(encryption.get("keys"));
}

export function checkEncryptionKeys(list: Field): void {
  if (list.empty) list.error("encryption needs at least one key", "add one, such as { slot: 0, nodeID: {} }");
  const keys = list.sections();
  forEachRepeat(
    keys.map((key) => key.get("slot")),
    (repeat, first) => {
      const fix = "give each key a slot of its own; a patch appends to keys, and a missing slot is 0";
      repeat.error(`two keys use slot ${repeat.number}`, fix, first);
    },
    (slot) => (Number.isNaN(slot.number) ? undefined : String(slot.number)),
  );
  for (const key of keys) {
    if (KEY_KINDS.every((kind) => key.get(kind).absent)) {
      key.error("the key has no kind", `set one of ${KEY_KINDS.join(", ")}, as in nodeID: {}`);
    }
    for (const register of key.get("tpm", "options", "pcrs").items) register.expectBetween(0, 23);
  }
}
