import type { Cni } from "../options";

/** Picks a link by its hardware. Every field that is given must match, and text may hold `*`. */
export interface DeviceSelector {
  /** The link's MAC address. Default: any. */
  readonly hardwareAddr?: string;
  /** The MAC address that its hardware came with. Default: any. */
  readonly permanentAddr?: string;
  /** The kernel driver, such as `virtio_net`. Default: any. */
  readonly driver?: string;
  /** Its place on the machine's buses. Default: any. */
  readonly busPath?: string;
  /** The vendor's and the product's PCI id. Default: any. */
  readonly pciID?: string;
  /** Whether it is a physical link. Default: any. */
  readonly physical?: boolean;
}

/** A link, by name or by hardware. Give one of the two. */
export interface LinkChoice {
  /** The link's name. Default: the link that `deviceSelector` picks. */
  readonly interface?: string;
  /** Picks the link by its hardware. Default: the link that `interface` names. */
  readonly deviceSelector?: DeviceSelector;
}

export interface StaticNetworkOptions extends LinkChoice {
  /** Addresses with their prefix, such as `192.0.2.10/24`. Default: in an inventory, the node's `ip`. */
  readonly addresses?: readonly string[];
  /** The default route's gateway, or one for each address family. Default: no default route. */
  readonly gateway?: string | readonly string[];
  /** The link's MTU. Default: the link's own. */
  readonly mtu?: number;
}

/** The link may be left out if the machine has only one interface. */
export interface VipOptions extends LinkChoice {
  /** The shared address, without a prefix. */
  readonly ip: string;
  /** Puts the address on this VLAN of the link. Default: on the link itself. */
  readonly vlanId?: number;
}

export interface TimeOptions {
  /** NTP servers, or PTP devices such as `/dev/ptp0`. Default: Talos's own. */
  readonly servers?: readonly string[];
  /** How long a boot waits for the time, such as `2m`. Default: without end. */
  readonly bootTimeout?: string;
  /** Turns time synchronisation off. Default: false. */
  readonly disabled?: boolean;
}

export interface HttpProxyOptions {
  /** The proxy for `http://` requests. Default: none. */
  readonly http?: string;
  /** The proxy for `https://` requests. Default: none. */
  readonly https?: string;
  /** More hosts, domains and networks to reach directly, as in the `noProxy` recipe. Default: none. */
  readonly noProxy?: readonly string[];
}

export interface RegistryMirrorOptions {
  /** The mirrors' URLs, in the order in which they are tried. */
  readonly endpoints: readonly string[];
  /** The login at each of the mirrors. Default: none. */
  readonly username?: string;
  /** The login's password. Default: none. */
  readonly password?: string;
  /** PEM certificates to trust for the mirrors. Default: the system's roots. */
  readonly ca?: string;
  /** Does not check the mirrors' certificates. Default: false. */
  readonly insecureSkipVerify?: boolean;
  /** Takes each URL's path as it is, without adding `/v2`. Default: false. */
  readonly overridePath?: boolean;
  /** Never falls back to the registry itself. Default: false. */
  readonly skipFallback?: boolean;
}

/** Picks a disk by its properties. Every field that is given must match, and text may hold `*`. */
export interface DiskSelector {
  /** Such as `>= 200GB`. Default: any. */
  readonly size?: string;
  /** The kind of disk. Default: any. */
  readonly type?: "ssd" | "hdd" | "nvme" | "sd";
  /** The model's name. Default: any. */
  readonly model?: string;
  /** The serial number. Default: any. */
  readonly serial?: string;
  /** The alias by which Linux finds its driver. Default: any. */
  readonly modalias?: string;
  /** The device's UUID. Default: any. */
  readonly uuid?: string;
  /** The world-wide identifier. Default: any. */
  readonly wwid?: string;
  /** Its place on the machine's buses. Default: any. */
  readonly busPath?: string;
}

/** `["console=ttyS0", "quiet"]`, or `{ console: "ttyS0", quiet: true }`, which an inventory merges by key. */
export type KernelArguments = readonly string[] | Readonly<Record<string, string | number | boolean | null>>;

export interface CloudControllerOptions {
  /**
   * The controllers that will run, as the controller manager's `--controllers` names them.
   * Default: `["cloud-node", "node-csr-approval"]`.
   */
  readonly controllers?: readonly string[];
  /** Lets the controllers' pods read the Talos API. Turn it off if they run outside the cluster. Default: true. */
  readonly talosApiAccess?: boolean;
  /** Where those pods run. Default: `kube-system`. */
  readonly namespace?: string;
  /** One network, or one for each address family. Default: unchanged. */
  readonly podSubnets?: readonly string[];
  /** One network for each of `podSubnets`. Default: unchanged. */
  readonly serviceSubnets?: readonly string[];
}

/** Common settings, each written in the form that the contract uses and only for the roles that it applies to. */
export interface RecipeOptions {
  /** Lets ordinary pods run on control planes. Default: false. */
  readonly allowSchedulingOnControlPlanes?: boolean;
  /**
   * The DNS servers' addresses. They replace any earlier ones. Default: those of DHCP or the platform, or Talos's own.
   */
  readonly nameservers?: readonly string[];
  /** Fixed addresses and a default route on one link, without DHCP. Default: DHCP. */
  readonly staticNetwork?: StaticNetworkOptions;
  /** An address that the control planes share. Workers are left alone. Default: none. */
  readonly vip?: string | VipOptions;
  /** The time servers. They replace any earlier ones. Default: those of DHCP or the platform, or Talos's own. */
  readonly timeServers?: readonly string[] | TimeOptions;
  /**
   * Sends the machine's requests through a proxy, and implies `noProxy`. A URL alone serves both schemes. Default:
   * none.
   */
  readonly httpProxy?: string | HttpProxyOptions;
  /**
   * Completes `no_proxy` with these entries and the cluster's own addresses, once every patch has been applied.
   * Default: none.
   */
  readonly noProxy?: readonly string[];
  /** Mirrors by the registry that they stand for, such as `docker.io`, or `*` for all. Default: none. */
  readonly registryMirrors?: Readonly<Record<string, string | readonly string[] | RegistryMirrorOptions>>;
  /**
   * More certificate authorities for the machine to trust, as PEM, each set under a name of your choice. Default: none.
   */
  readonly trustedRoots?: Readonly<Record<string, string>>;
  /** The disk that Talos installs to: a path, or its properties. Default: `/dev/sda`. */
  readonly installDisk?: string | DiskSelector;
  /**
   * Extra kernel arguments for the installer. A machine that boots a UKI takes them from its schematic instead.
   * Default: none.
   */
  readonly kernelArguments?: KernelArguments;
  /** Talos's own Flannel, no CNI, or the manifests that install another one. Default: `flannel`. */
  readonly cni?: Cni;
  /** What the cloud controllers need from each role. Default: false. */
  readonly cloudController?: boolean | CloudControllerOptions;
}

export type RecipeName = keyof RecipeOptions;

/** A recipe in a list of patches. It is plain data, which is expanded when a config is rendered. */
export interface RecipePatch<Options = unknown> {
  /** The recipe's name. */
  readonly recipe: RecipeName;
  /** What the recipe was called with. */
  readonly options: Options;
}
