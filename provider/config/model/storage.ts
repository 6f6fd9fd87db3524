import * as t from "./types";
import { always, byteSize, duration, flag, list, named, oneOf, pointer, section, since, single } from "./types";
import { string, strings, struct } from "./types";

const selector = struct({ match: t.cel });
const sizes = { minSize: byteSize, maxSize: t.byteSizeOrPercent };
const provisioning = struct({ diskSelector: selector, grow: flag, ...sizes });

const encryptionKey = struct({
  slot: always(t.int),
  static: section({ passphrase: t.secret(string) }),
  nodeID: section({}),
  kms: section({ endpoint: always(string) }),
  tpm: section({ options: since("1.12", section({ pcrs: list(t.int) })), checkSecurebootStatusOnEnroll: flag }),
  lockToState: since("1.11", flag),
});

const encryption: t.StructType = {
  ...struct({
    provider: always(oneOf("none", "luks2")),
    keys: always(list(encryptionKey)),
    cipher: string,
    keySize: t.uint64,
    blockSize: t.uint64,
    options: strings,
    allowDiscards: since("1.14", flag),
  }),
  needsOneOf: ["provider", "keys"],
};

const filesystemType: t.EnumType = {
  ...oneOf("none", "xfs", "vfat", "ext4", "iso9660", "swap", "virtiofs", "btrfs"),
  valuesSince: { swap: 11, virtiofs: 13, btrfs: 14 },
};
const volumeType: t.EnumType = {
  ...oneOf("partition", "disk", "tmpfs", "directory", "symlink", "overlay", "external"),
  valuesSince: { external: 13 },
};

const xfs = since("1.14", section({ minAllocationGroupSize: byteSize }));
const schedule = since("1.14", section({ enabled: flag, interval: duration }));
const upkeep = { trim: schedule, scrub: schedule };

export const storageKinds = {
  ExistingVolumeConfig: named("1.11", {
    discovery: struct({ volumeSelector: selector }),
    mount: struct({ readOnly: flag, disableAccessTime: since("1.13", flag), secure: since("1.13", flag) }),
    ...upkeep,
  }),
  ExternalVolumeConfig: named("1.13", {
    filesystemType: always(filesystemType),
    mount: struct({
      readOnly: flag,
      disableAccessTime: flag,
      secure: flag,
      virtiofs: section({ tag: always(string) }),
    }),
  }),
  FilesystemScrubConfig: single("1.14", { interval: duration }),
  FilesystemTrimConfig: single("1.14", { interval: duration }),
  LVMLogicalVolumeConfig: named("1.14", {
    type: always(oneOf("linear", "raid1", "raid0", "raid10")),
    mirrors: pointer(t.uint32),
    stripes: pointer(t.uint32),
    provisioning: always(struct({ volumeGroup: always(string), ...sizes })),
  }),
  LVMVolumeGroupConfig: named("1.14", { provisioning: always(struct({ volumeSelector: selector })) }),
  RAIDArrayConfig: named("1.14", {
    level: always(oneOf("raid1")),
    metadata: oneOf("1.0", "1.2"),
    provisioning: always(struct({ volumeSelector: always(selector) })),
  }),
  RawVolumeConfig: named("1.11", { provisioning, encryption }),
  SwapVolumeConfig: named("1.11", { provisioning, encryption }),
  UserVolumeConfig: named("1.10", {
    volumeType: since("1.12", pointer(volumeType)),
    provisioning,
    filesystem: struct({ type: filesystemType, projectQuotaSupport: since("1.11", flag), xfs }),
    encryption,
    mount: since("1.13", struct({ disableAccessTime: flag, secure: flag })),
    ...upkeep,
  }),
  VolumeConfig: named("1.8", {
    provisioning,
    filesystem: since("1.14", struct({ xfs })),
    encryption: since("1.11", encryption),
    mount: since("1.13", struct({ secure: flag, disableAccessTime: since("1.14", flag) })),
    ...upkeep,
  }),
  ZswapConfig: single("1.11", { maxPoolPercent: pointer(t.int), shrinkerEnabled: flag }),
};
