import { NodeCalls } from "./calls";
import type { CallOptions } from "./connection";
import { isRefusal, withoutConfig } from "./error";
import { ETHERNET } from "./hardware";
import { metaKeyId, type Specs } from "./resources";
import type * as types from "./types";

/** Talos refuses a type that its release lacks in the way that it refuses a caller. */
function unlessUnsupported(error: unknown): undefined {
  if (isRefusal(error, "PERMISSION_DENIED") && error.reason.includes("is not supported")) return undefined;
  throw error;
}

/** The part of `TalosClient` that reads resources. A getter of one returns undefined when the node lacks it (yet). */
export abstract class NodeGetters extends NodeCalls {
  /** The config in effect, as it was applied. */
  activeConfig(options?: CallOptions): Promise<string | undefined> {
    return this.get("MachineConfig", "v1alpha1", options);
  }

  /** The config for the next boot. Undefined before Talos 1.10, and from a boot until the next persisting apply. */
  persistentConfig(options?: CallOptions): Promise<string | undefined> {
    return this.get("MachineConfig", "persistent", options);
  }

  machineStatus(options?: CallOptions): Promise<Specs["MachineStatus"] | undefined> {
    return this.get("MachineStatus", "machine", options);
  }

  /** The name of the node's Kubernetes Node. */
  async nodename(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("Nodename", "nodename", options))?.nodename;
  }

  hostname(options?: CallOptions): Promise<Specs["HostnameStatus"] | undefined> {
    return this.get("HostnameStatus", "hostname", options);
  }

  /** The node's current addresses, with prefix lengths. */
  async nodeAddresses(options?: CallOptions): Promise<string[]> {
    return (await this.get("NodeAddress", "current", options))?.addresses ?? [];
  }

  async addressStatuses(options?: CallOptions): Promise<Specs["AddressStatus"][]> {
    return (await this.list("AddressStatus", options)).map(({ spec }) => spec);
  }

  platformMetadata(options?: CallOptions): Promise<Specs["PlatformMetadata"] | undefined> {
    return this.get("PlatformMetadata", "platformmetadata", options);
  }

  /** From the firmware, so a reset does not change it. Some boards share one UUID, and a container has none. */
  systemInformation(options?: CallOptions): Promise<Specs["SystemInformation"] | undefined> {
    return this.get("SystemInformation", "systeminformation", options);
  }

  /** A random id on the STATE partition: it survives reboots and upgrades, and a reset makes a new one. */
  async nodeId(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("Identity", "local", options))?.nodeId;
  }

  /** Only on a control plane. */
  controllerManagerConfig(options?: CallOptions): Promise<Specs["ControllerManagerConfig"] | undefined> {
    return this.get("ControllerManagerConfig", "kube-controller-manager", options);
  }

  async extensions(options?: CallOptions): Promise<{ name: string; version: string }[]> {
    return (await this.list("ExtensionStatus", options)).flatMap(({ spec }) => spec.metadata ?? []);
  }

  /** Undefined when the running image is not from an Image Factory. */
  async schematicId(options?: CallOptions): Promise<string | undefined> {
    return (await this.extensions(options)).find(({ name }) => name === "schematic")?.version;
  }

  /** A control plane's bootstrap manifests, in the order to apply them. They hold secrets. */
  async manifests(options?: CallOptions): Promise<Record<string, unknown>[]> {
    return (await this.list("Manifest", options)).flatMap(({ spec }) => spec);
  }

  /** The same, by the Manifest resource that holds them. */
  async renderedManifests(options?: CallOptions): Promise<{ id: string; objects: Record<string, unknown>[] }[]> {
    return (await this.list("Manifest", options)).map(({ id, spec }) => ({ id, objects: spec }));
  }

  async staticPods(options?: CallOptions): Promise<types.StaticPod[]> {
    return (await this.list("StaticPodStatus", options)).map(({ id, spec }) => ({
      id,
      ready: spec.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false,
      containers: spec.containerStatuses?.map(({ name, image }) => ({ name, image })) ?? [],
    }));
  }

  /** The image that the kubelet is meant to run. The `kubelet` service restarts after it changes. */
  async kubeletImage(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("KubeletSpec", "kubelet", options))?.image;
  }

  /** A value on the META partition, which survives a reboot and a reset. Anyone can read it in maintenance mode. */
  async meta(key: number, options?: CallOptions): Promise<string | undefined> {
    return (await this.get("MetaKey", metaKeyId(key), options))?.value;
  }

  /** In the order in which a selector tries them. Also in maintenance mode. Undefined before Talos 1.8: see `disks`. */
  async blockDisks(options?: CallOptions): Promise<types.BlockDisk[] | undefined> {
    const disks = await this.list("Disk", options).catch(unlessUnsupported);
    return disks?.map(({ id, spec }) => ({ id, ...spec }));
  }

  /** The disk that Talos is installed on. Undefined for a blank machine, and before Talos 1.8. */
  systemDisk(options?: CallOptions): Promise<Specs["SystemDisk"] | undefined> {
    return this.get("SystemDisk", "system-disk", options).catch(unlessUnsupported);
  }

  /** Undefined before Talos 1.8. */
  async volumes(options?: CallOptions): Promise<types.Volume[] | undefined> {
    const volumes = await this.list("VolumeStatus", options).catch(unlessUnsupported);
    return volumes?.map(({ id, spec }) => ({ id, ...spec }));
  }

  /** Also in maintenance mode. */
  async links(options?: CallOptions): Promise<types.Link[]> {
    const links = await this.list("LinkStatus", options);
    return links.map(({ id, spec }) => ({ name: id, physical: spec.type === ETHERNET && !spec.kind, ...spec }));
  }

  /** Also in maintenance mode. Undefined before Talos 1.5, which has no Secure Boot. */
  securityState(options?: CallOptions): Promise<Specs["SecurityState"] | undefined> {
    return this.get("SecurityState", "securitystate", options).catch(unlessUnsupported);
  }

  /** Undefined unless the active config has an `UnattendedInstallConfig`. */
  async installStatus(options?: CallOptions): Promise<Specs["UnattendedInstallStatus"] | undefined> {
    const status = await this.get("UnattendedInstallStatus", "unattended-install", options).catch(unlessUnsupported);
    return status && { ...status, error: withoutConfig(status.error) };
  }

  /** The machines that cluster discovery knows, this one among them. Empty when discovery is off. */
  async members(options?: CallOptions): Promise<Specs["Member"][]> {
    return (await this.list("Member", options)).map(({ spec }) => spec);
  }
}
