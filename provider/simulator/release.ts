import { atLeast, type Version } from "../core/version";

/** How a node of one Talos release behaves unlike the others, as named questions. */
export type Release = ReturnType<typeof releaseOf>;

export function releaseOf(osVersion: Version) {
  const since = (minor: number) => atLeast(osVersion, minor);
  return {
    writesMeta: since(4),
    namesMaintenanceCertificate: since(5),
    hasSecurityState: since(5),
    pullsImagesOnRequest: since(5),
    /** The resources Disk, SystemDisk and VolumeStatus. */
    hasBlockResources: since(8),
    /** Its installer makes EPHEMERAL anew unless the upgrade says `preserve`. */
    upgradeWipesData: !since(8),
    showsPersistentConfig: since(10),
    /** The YAML form of a MachineConfig is a string that holds the config, and not the config itself. */
    quotesConfigYaml: since(12),
    /** Earlier, maintenance mode has a server of its own, with few calls and other answers. */
    oneApiServer: since(13),
    hasLifecycleService: since(13),
    locksApply: since(13),
    hasRebootMode: !since(14),
    hasUnattendedInstall: since(14),
    /** ETCD, CRI, KUBELET and LOG are volumes that can have partitions. */
    hasPromotableVolumes: since(14),
    hidesKubeletSpec: since(14),
    workerLacksBootstrap: since(14),
    upgradeNeedsInstall: since(14),
    preserveSkipsEtcdCheck: since(14),
    runsSandboxd: since(14),
  } as const;
}
