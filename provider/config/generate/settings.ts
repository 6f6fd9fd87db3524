import type { GenerateOptions, MachineType } from "../options";
import type { SecretsBundle } from "../secrets";
import { formatVersion, type Version } from "../../core/version";
import { releaseOf } from "../release";

/** The checked options that a generated config depends on. Any value may be unknown. */
export interface GivenSettings extends GenerateOptions {
  readonly secrets: SecretsBundle;
  readonly clusterName: string;
  readonly clusterEndpoint: string;
  readonly machineType: MachineType;
  readonly kubernetesVersion: string;
  readonly installImage: string;
  readonly installImageIsStock: boolean;
}

/** The same, with the defaults filled in. */
export type GenerateSettings = GivenSettings & { readonly installDisk: string };

export const DEFAULTS = {
  installDisk: "/dev/sda",
  dnsDomain: "cluster.local",
  podSubnets: ["10.244.0.0/16"],
  serviceSubnets: ["10.96.0.0/12"],
  cni: "flannel",
  clusterDiscovery: true,
  persist: true,
} as const satisfies GenerateOptions;

/** The Image Factory's id for a schematic that customises nothing. */
export const STOCK_SCHEMATIC = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

/** Without a patch number this is the release's first build, so that a new patch release never changes a config. */
export function stockInstaller(osVersion: Version): string {
  const repository = releaseOf(osVersion).installerOnlyAtFactory
    ? `factory.talos.dev/metal-installer/${STOCK_SCHEMATIC}`
    : "ghcr.io/siderolabs/installer";
  return `${repository}:${formatVersion({ ...osVersion, patch: osVersion.patch ?? 0 })}`;
}
