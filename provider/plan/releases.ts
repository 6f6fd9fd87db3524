// What differs between Talos releases in how a running machine is changed.
import { atLeast, type Version } from "../core/version";

export const hasMetaWrite = (os: Version) => atLeast(os, 4);

/** A machine takes another CA without a reboot, and can accept several. */
export const canRotateCas = (os: Version) => atLeast(os, 7);

/** An upgrade always keeps EPHEMERAL, and may read `preserve` as leave to skip Talos's own check of etcd. */
export const preserveSkipsEtcdCheck = (os: Version) => atLeast(os, 13);

/** `talosctl upgrade-k8s` keeps an inventory of the bootstrap manifests, and applies them on the server. */
export const hasManifestInventory = (os: Version) => atLeast(os, 13);

export const hasLifecycleService = (os: Version) => atLeast(os, 13);

/** MachineService/Upgrade, which drains, installs and reboots in one call. */
export const hasOneCallUpgrade = (os: Version) => !atLeast(os, 18);

/** ApplyConfiguration can reboot the machine. */
export const hasRebootMode = (os: Version) => !atLeast(os, 14);
