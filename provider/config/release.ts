import { atLeast, type Version } from "../core/version";

/**
 * How one release of Talos itself differs from the others, as named questions. Those about the generated config are in
 * generate/contract.ts, those about validation in validate/questions.ts, and those about YAML in yaml/decoder.ts.
 */
export function releaseOf(osVersion: Version) {
  const since = (minor: number) => atLeast(osVersion, minor);
  return {
    trustedRootsDocument: since(8),
    /** Earlier, the Image Factory's disk images end in `.xz`. */
    zstdDiskImages: since(8),
    /** Earlier, one installer image serves every platform. */
    installerForEachPlatform: since(10),
    /** One of a component's `extraArgs` may have a list of values, and a patch replaces it whole. */
    argumentLists: since(13),
    /** A patch may delete a document that the config lacks. */
    deletesMissingDocument: since(14),
    /** No change of the config reboots the machine. */
    appliesWithoutReboot: since(14),
    /** A change to the container runtime's config restarts it. */
    restartsContainerRuntime: since(14),
    /** No installer is published at ghcr.io. */
    installerOnlyAtFactory: since(14),
    /** CEL expressions may still call the functions that 1.14 removed. */
    retiredCelFunctions: !since(14),
  } as const;
}
