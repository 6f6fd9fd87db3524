/**
 * The lists of v1alpha1 that an inventory may write as a map, each with the field that the map's keys stand for.
 * A place is a path without list indexes or the keys of such maps.
 */
export const KEYED_LISTS: ReadonlyMap<string, string> = new Map([
  ["machine.network.interfaces", "interface"],
  ["machine.network.interfaces.routes", "network"],
  ["machine.network.interfaces.vlans", "vlanId"],
  ["machine.network.interfaces.vlans.routes", "network"],
  ["machine.network.extraHostEntries", "ip"],
  ["machine.files", "path"],
  ["machine.kubelet.extraMounts", "destination"],
  ["machine.install.extensions", "image"],
  ["machine.seccompProfiles", "name"],
  ["cluster.inlineManifests", "name"],
  ["cluster.apiServer.admissionControl", "name"],
]);

/** A list of `key=value` that may be written as a map too. */
export const KERNEL_ARGUMENTS = "machine.install.extraKernelArgs";

export const placeOf = (parent: string, key: string) => (parent ? `${parent}.${key}` : key);
