// The specs that describe a machine's disks, links and boot. Fields are Talos's, in camel case.

/** All that a CEL disk selector sees as `disk`. The list includes loop devices and CD-ROMs. */
export interface DiskSpec {
  /** Such as `/dev/sda`. */
  devPath: string;
  /** In bytes. */
  size: number;
  prettySize: string;
  ioSize: number;
  sectorSize: number;
  readonly: boolean;
  cdrom: boolean;
  rotational: boolean;
  model: string;
  serial: string;
  modalias: string;
  wwid: string;
  uuid: string;
  firmwareVersion: string;
  busPath: string;
  subSystem: string;
  /** Such as `nvme` or `virtio`. Empty for a loop or device-mapper device. */
  transport: string;
  secondaryDisks: string[];
  /** Such as `/dev/disk/by-id/virtio-DATA1`. */
  symlinks: string[];
}

/** What a link selector sees as `link`, without the settings of bonds, bridges, VLANs and WireGuard. */
export interface LinkSpec {
  index: number;
  /** Linux's ARPHRD number: 1 is Ethernet, and 772 is loopback. */
  type: number;
  /** Such as `bond` or `vlan`. Empty for hardware. */
  kind: string;
  slaveKind: string;
  linkIndex: number;
  masterIndex: number;
  flags: number;
  mtu: number;
  queueDisc: string;
  /** As in RFC 2863: 2 is down, and 6 is up. */
  operationalState: number;
  /** Whether it has a carrier. */
  linkState: boolean;
  speedMegabits: number;
  port: number;
  duplex: number;
  /** Such as `52:54:00:12:34:56`, which is what CEL's `mac()` gives. */
  hardwareAddr: string;
  permanentAddr: string;
  broadcastAddr: string;
  busPath: string;
  pciid: string;
  driver: string;
  driverVersion: string;
  firmwareVersion: string;
  productId: string;
  vendorId: string;
  product: string;
  vendor: string;
  alias: string;
  altNames: string[];
}

export const ETHERNET = 1;

export interface VolumeSpec {
  phase: "waiting" | "failed" | "missing" | "located" | "provisioned" | "prepared" | "ready" | "closed" | "unknown";
  /** Releases that have no other type say `partition`. */
  type: "partition" | "disk" | "tmpfs" | "directory" | "symlink" | "overlay" | "external" | "unknown";
  /** Its device, such as `/dev/sda6`. Empty for a volume without one, which a reset cannot wipe alone. */
  location: string;
  parentLocation: string;
  errorMessage: string;
  encryptionProvider: "none" | "luks2" | "unknown";
  configuredEncryptionKeys: string[];
}

export interface SecurityState {
  secureBoot: boolean;
  /** Whether a unified kernel image was booted, whose command line a config cannot change. Older releases do not say. */
  bootedWithUki: boolean;
}

export interface UnattendedInstallStatus {
  image: string;
  /** A selector that matches no disk leaves it `pending`, with an `error`. */
  phase: "pending" | "installing" | "installed" | "waiting-for-reboot" | "failed" | "unknown";
  error: string;
}
