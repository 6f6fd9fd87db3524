import { atLeast, NEWEST_TALOS, type Version } from "../../../core/version";
import { kubernetesRange } from "../../compatibility";

/** How one Talos release runs a config, as named questions. */
export type Behaviour = ReturnType<typeof behaviourOf>;

export function behaviourOf(os: Version) {
  const since = (minor: number) => atLeast(os, minor);
  const defaultKubernetes = kubernetesRange(os)?.newest;
  return {
    /** The minor release of Kubernetes that runs when the config names no image. */
    defaultKubernetes,
    /** The minor release of Kubernetes whose Go types Talos decodes embedded configs into. */
    kubernetesTypes: os.minor === 13 && os.patch === 0 ? 35 : defaultKubernetes,
    /** The minor release of etcd 3 that runs when the config names no image. */
    defaultEtcd: since(NEWEST_TALOS.minor + 1) ? undefined : since(14) ? 7 : since(11) ? 6 : 5,
    hasKubernetesDocuments: since(14),
    /** Earlier, Talos drops the fields that it does not know. */
    passesSchedulerConfigAsWritten: since(14) || (since(13) && (os.patch ?? 0) >= 3),
    /** Earlier, a worker adds its taints after it has registered, which NodeRestriction forbids. */
    registersWithTaints: since(14),
    passesNodeMaskSizes: since(14),
    mountsScratchFolders: since(14),
    /** Earlier, a firewall whose default is to accept applies its rules to replies too. */
    alwaysAcceptsReplies: since(15),
  } as const;
}
