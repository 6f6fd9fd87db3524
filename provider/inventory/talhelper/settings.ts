// The v1alpha1 fields that talhelper sets in a node's generated config.
import type { Contract } from "../../config/generate/contract";
import { EXCLUDE_FROM_LOAD_BALANCERS } from "../../config/generate/kubernetes-defaults";
import { isMapping, type Mapping, type Value } from "../../core/value";
import type { Included } from "./included";
import type { Entry, TalconfigNode } from "./talconfig";

export interface Setting {
  /** From a layer's root, such as `machine.install.disk`. */
  readonly path: readonly string[];
  /** `null` removes a generated value. */
  readonly value: Value;
  /** What it is made from. */
  readonly entry: Entry;
}

export function settingsOf(node: TalconfigNode, contract: Contract, included: Included): Setting[] {
  const { cluster, own, isControlPlane } = node;
  const settings: Setting[] = [];
  const set = (path: string, entry: Entry, value = entry.value!) => {
    if (entry.isSet) settings.push({ path: path.split("."), value, entry });
  };

  set("machine.install.disk", own.get("installDisk"));
  set("machine.install.diskSelector", own.get("installDiskSelector"));
  if (settings.length === 0) throw own.error("has neither installDisk nor installDiskSelector");
  if (!contract.grubUsesUkiCmdline && !node.get("machineSpec").get("useUKI").isOn) {
    set("machine.install.extraKernelArgs", node.get("schematic").get("customization", "extraKernelArgs"));
  }
  if (!contract.networkDocuments) {
    set("machine.network.interfaces", node.get("networkInterfaces"));
    set("machine.network.nameservers", node.get("nameservers"));
    set("machine.network.disableSearchDomain", node.get("disableSearchDomain"));
  }
  const sans = [...cluster.get("additionalMachineCertSans").items, ...node.joined("certSANs")];
  const narrowest = sans.find(({ scope }) => scope === "node") ?? sans.at(-1);
  if (narrowest)
    set(
      "machine.certSANs",
      narrowest,
      sans.map(({ text }) => text),
    );
  set("machine.disks", node.get("machineDisks"));
  set("machine.kernel.modules", node.get("kernelModules"));
  const files = node.get("machineFiles");
  set(
    "machine.files",
    files,
    files.items.map((item) => withContent(item, "content", included)),
  );

  for (const key of ["nodeLabels", "nodeAnnotations", "nodeTaints"] as const) {
    const map = node.get(key);
    for (const [name, value] of Object.entries(isMapping(map.value) ? map.value : {})) {
      settings.push({ path: ["machine", key, name], value, entry: map.get(name) });
    }
  }
  // talhelper's labels replace the generated ones, where a layer's would join them.
  const labels = node.get("nodeLabels");
  const hasGeneratedLabel = isControlPlane && contract.excludesControlPlanesFromLoadBalancers;
  if (hasGeneratedLabel && labels.isSet && labels.get(EXCLUDE_FROM_LOAD_BALANCERS).value === undefined) {
    settings.push({ path: ["machine", "nodeLabels", EXCLUDE_FROM_LOAD_BALANCERS], value: null, entry: labels });
  }

  set("cluster.network.dnsDomain", cluster.get("domain"));
  set("cluster.network.podSubnets", cluster.get("clusterPodNets"));
  set("cluster.network.serviceSubnets", cluster.get("clusterSvcNets"));
  set("cluster.network.cni", cluster.get("cniConfig"));
  if (isControlPlane) {
    const scheduling = ["ControlPlanes", "Masters"]
      .map((word) => cluster.get(`allowSchedulingOn${word}`))
      .find(({ isOn }) => isOn);
    if (scheduling)
      set(`cluster.allowSchedulingOn${contract.saysControlPlanes ? "ControlPlanes" : "Masters"}`, scheduling, true);
  }
  return settings;
}

export function withContent(item: Entry, key: string, included: Included): Mapping {
  const { skipEnvsubst, ...fields } = item.value as Mapping;
  return { ...fields, [key]: included.content(item, key) };
}

/** The settings as nested data. */
export function nested(settings: readonly Pick<Setting, "path" | "value">[]): Mapping {
  const groups = new Map<string, Pick<Setting, "path" | "value">[]>();
  for (const { path, value } of settings)
    groups.set(path[0]!, [...(groups.get(path[0]!) ?? []), { path: path.slice(1), value }]);
  return Object.fromEntries(
    [...groups].map(([key, below]) => [key, below[0]!.path.length === 0 ? below[0]!.value : nested(below)]),
  );
}
