import type { ClusterSection, MachineSection } from "../config/model/documents";
import type { Delete, Replace } from "../config/model/shapes";
import type { KernelArguments } from "../config/recipes/options";

/** `T`, with these fields in place of its own. */
type With<T, Fields> = Omit<NonNullable<T>, keyof Fields> & Readonly<Partial<Fields>>;
type Item<List> = Exclude<Extract<List, readonly unknown[]>[number], Replace>;

/** Talos's list, which replaces an earlier one, or a map by the items' key, which merges with it. */
type Keyed<T> = readonly T[] | Readonly<Record<string, T | null>> | Delete | null;

/** `T`, in which these lists may be maps. */
type WithKeyed<T, Lists extends keyof NonNullable<T>> = With<T, { [List in Lists]: Keyed<Item<NonNullable<T>[List]>> }>;

type Network = NonNullable<MachineSection["network"]>;
type Link = Item<Network["interfaces"]>;
type LinkSettings = With<WithKeyed<Link, "routes">, { vlans: Keyed<WithKeyed<Item<Link["vlans"]>, "routes">> }>;

/** v1alpha1's `machine`, in which keyed lists may be maps. */
export type MachineSettings = With<
  WithKeyed<MachineSection, "files" | "seccompProfiles">,
  {
    network: With<WithKeyed<Network, "extraHostEntries">, { interfaces: Keyed<LinkSettings> }> | null;
    kubelet: WithKeyed<MachineSection["kubelet"], "extraMounts"> | null;
    install: With<
      WithKeyed<MachineSection["install"], "extensions">,
      { extraKernelArgs: KernelArguments | Delete }
    > | null;
  }
>;

/** v1alpha1's `cluster`, in which keyed lists may be maps. */
export type ClusterSettings = With<
  WithKeyed<ClusterSection, "inlineManifests">,
  { apiServer: WithKeyed<ClusterSection["apiServer"], "admissionControl"> | null }
>;
