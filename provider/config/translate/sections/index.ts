import { atLeast, type Version } from "../../../core/version";
import type { Section } from "../section";
import { aggregatorCa, etcdEncryption, kubernetesCa, serviceAccount } from "./certificates";
import { discovery, discoveryIdentity, kubePrism, nameAndEndpoint, network } from "./cluster";
import { apiServer, controllerManager, coreDns, proxy, scheduler, talosApiAccess } from "./control-plane";
import { hostDns, hostname, kubeSpan, nameservers, nameserversAndHostDns, staticHosts, time } from "./host";
import { kubelet, node } from "./kubelet";
import { links } from "./links";
import { externalManifests, inlineManifests, staticPods } from "./manifests";
import { registryAccess, registryMirrors } from "./registries";
import { disks, install, systemDiskEncryption } from "./storage";
import { baseRuntimeSpec, environment, files, imageCache, kernelModules, sysctls, sysfs, udevRules } from "./system";

/** In the order in which new documents are added. */
const SECTIONS = [
  [hostname, nameservers, hostDns, nameserversAndHostDns, staticHosts],
  [links, kubeSpan, time, registryMirrors, registryAccess],
  [install, systemDiskEncryption, disks],
  [environment, sysctls, sysfs, udevRules, kernelModules, baseRuntimeSpec, files, imageCache],
  [discovery, discoveryIdentity, nameAndEndpoint, node, kubelet, network, kubernetesCa, kubePrism, staticPods],
  [aggregatorCa, etcdEncryption, serviceAccount, apiServer, controllerManager, scheduler, proxy, coreDns],
  [talosApiAccess, externalManifests, inlineManifests],
].flat();

const known = new Map<string, readonly Section[]>();

/** The sections that have documents in this contract, on this type of machine. */
export function sectionsOf(contract: Version, controlPlane: boolean): readonly Section[] {
  const key = `${contract.major}.${contract.minor} ${controlPlane}`;
  const applies = ({ since, until, controlPlaneOnly }: Section) =>
    atLeast(contract, since) && !(until && atLeast(contract, until)) && (controlPlane || !controlPlaneOnly);
  if (!known.has(key)) known.set(key, SECTIONS.filter(applies));
  return known.get(key)!;
}
