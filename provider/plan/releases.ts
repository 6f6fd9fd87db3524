// What differs between Talos releases in how a running machine is changed.
import { atLeast, type Version } from "../core/version";

export const hasMetaWrite = (os: Version) => atLeast(os, 4);

/** An upgrade keeps EPHEMERAL without being asked to. */
export const upgradeKeepsData = (os: Version) => atLeast(os, 8);

/** `talosctl upgrade-k8s` keeps an inventory of the bootstrap manifests, and applies them on the server. */
export const hasManifestInventory = (os: Version) => atLeast(os, 13);

export const hasLifecycleService = (os: Version) => atLeast(os, 13);

/** MachineService/Upgrade, which drains, installs and reboots in one call. */
export const hasOneCallUpgrade = (os: Version) => !atLeast(os, 18);

/** ApplyConfiguration can reboot the machine. */
export const hasRebootMode = (os: Version) => !atLeast(os, 14);
