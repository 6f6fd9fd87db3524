import type { Cni } from "../options";

/** Picks a link by its hardware. Every field that is given must match, and text may hold `*`. */
export interface DeviceSelector {
  readonly hardwareAddr?: string;
  readonly permanentAddr?: string;
  readonly driver?: string;
  readonly busPath?: string;
  readonly pciID?: string;
  readonly physical?: boolean;
}

/** A link, by name or by hardware. Give one of the two. */
export interface LinkChoice {
  readonly interface?: string;
  readonly deviceSelector?: DeviceSelector;
}

export interface StaticNetworkOptions extends LinkChoice {
  /** Addresses with their prefix, such as `192.0.2.10/24`. In an inventory, a node's `ip` gives them. */
  readonly addresses?: readonly string[];
  /** The default route's gateway, or one for each address family. Default: no default route. */
  readonly gateway?: string | readonly string[];
  /** Default: the link's own. */
  readonly mtu?: number;
}

/** The link may be left out if the machine has only one interface. */
export interface VipOptions extends LinkChoice {
  readonly ip: string;
  /** Puts the address on this VLAN of the link. Default: on the link itself. */
  readonly vlanId?: number;
}

export interface TimeOptions {
  /** NTP servers, or PTP devices such as `/dev/ptp0`. */
  readonly servers?: readonly string[];
  /** How long a boot waits for the time, such as `2m`. Default: without end. */
  readonly bootTimeout?: string;
  /** Default: false. */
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
  readonly password?: string;
  /** PEM certificates to trust for the mirrors. Default: the system's roots. */
  readonly ca?: string;
  /** Default: false. */
  readonly insecureSkipVerify?: boolean;
  /** Takes each URL's path as it is, without adding `/v2`. Default: false. */
  readonly overridePath?: boolean;
  /** Never falls back to the registry itself. Default: false. */
  readonly skipFallback?: boolean;
}

/** Picks a disk by its properties. Every field that is given must match, and text may hold `*`. */
export interface DiskSelector {
  /** Such as `>= 200GB`. */
  readonly size?: string;
  readonly type?: "ssd" | "hdd" | "nvme" | "sd";
  readonly model?: string;
  readonly serial?: string;
  readonly modalias?: string;
  readonly uuid?: string;
  readonly wwid?: string;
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
  /** Lets ordinary pods run on control planes. */
  readonly allowSchedulingOnControlPlanes?: boolean;
  /** The DNS servers' addresses. They replace any earlier ones. */
  readonly nameservers?: readonly string[];
  /** Fixed addresses and a default route on one link, without DHCP. */
  readonly staticNetwork?: StaticNetworkOptions;
  /** An address that the control planes share. Workers are left alone. */
  readonly vip?: string | VipOptions;
  /** The time servers. They replace any earlier ones. */
  readonly timeServers?: readonly string[] | TimeOptions;
  /** Sends the machine's requests through a proxy, and implies `noProxy`. A URL alone serves both schemes. */
  readonly httpProxy?: string | HttpProxyOptions;
  /** Completes `no_proxy` with these entries and the cluster's own addresses, once every patch has been applied. */
  readonly noProxy?: readonly string[];
  /** Mirrors by the registry that they stand for, such as `docker.io`, or `*` for all. */
  readonly registryMirrors?: Readonly<Record<string, string | readonly string[] | RegistryMirrorOptions>>;
  /** More certificate authorities for the machine to trust, as PEM, each set under a name of your choice. */
  readonly trustedRoots?: Readonly<Record<string, string>>;
  /** The disk that Talos installs to: a path, or its properties. */
  readonly installDisk?: string | DiskSelector;
  /** Extra kernel arguments for the installer. A machine that boots a UKI takes them from its schematic instead. */
  readonly kernelArguments?: KernelArguments;
  /** Talos's own Flannel, no CNI, or the manifests that install another one. */
  readonly cni?: Cni;
  /** What the cloud controllers need from each role. */
  readonly cloudController?: boolean | CloudControllerOptions;
}

export type RecipeName = keyof RecipeOptions;

/** A recipe in a list of patches. It is plain data, which is expanded when a config is rendered. */
export interface RecipePatch<Options = unknown> {
  readonly recipe: RecipeName;
  readonly options: Options;
}
