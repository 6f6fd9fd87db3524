import { randomBytes, randomUUID } from "node:crypto";
import ipaddr from "ipaddr.js";
import { type DiskSpec, ETHERNET, type LinkSpec } from "../../clients/talos/hardware";
import type { AddressStatus, PlatformMetadata, SystemInformation } from "../../clients/talos/resources";
import { ConfigError } from "../../core/problem";
import type { Hardware, NodeAddress, NodeDisk, NodeLink } from "../options";

/** So that the usual install disks exist. */
const DISKS = ["/dev/sda", "/dev/vda", "/dev/nvme0n1"];
/** It holds Talos's root file system. */
const LOOP_DEVICE = { devPath: "/dev/loop0", size: 75_000_000, readonly: true, transport: "", model: "", serial: "" };
const NO_MAC = "00:00:00:00:00:00";
const LOOPBACK = {
  name: "lo",
  type: 772,
  mtu: 65536,
  hardwareAddr: NO_MAC,
  permanentAddr: "",
  driver: "",
  busPath: "",
};

export interface Facts {
  readonly platform: PlatformMetadata;
  readonly system: SystemInformation;
  readonly addresses: readonly AddressStatus[];
  /** In the order of their names. */
  readonly disks: readonly DiskSpec[];
  readonly links: readonly (LinkSpec & { name: string })[];
  readonly secureBoot: boolean;
  readonly bootloader?: Hardware["bootloader"];
}

export function blankFacts(addresses: readonly NodeAddress[]): Facts {
  const uuid = randomUUID();
  const location = { region: "", zone: "", internalDns: "", externalDns: "" };
  const instance = { instanceType: "", instanceId: "", providerId: "", spot: false };
  const product = { manufacturer: "talos-fleet", productName: "Simulated machine", version: "1", skuNumber: "" };
  return {
    platform: { platform: "metal", hostname: "", tags: {}, ...location, ...instance },
    system: { uuid, serialNumber: uuid.slice(0, 8), wakeUpType: "Power Switch", ...product },
    addresses: addresses.map(toStatus),
    disks: toDisks(DISKS),
    links: toLinks(["eth0"]),
    secureBoot: false,
  };
}

export function withHardware(facts: Facts, hardware: Hardware): Facts {
  const {
    platform,
    system,
    addresses,
    disks,
    links,
    secureBoot = facts.secureBoot,
    bootloader = facts.bootloader,
  } = hardware;
  return {
    secureBoot,
    bootloader,
    disks: disks ? toDisks(disks) : facts.disks,
    links: links ? toLinks(links) : facts.links,
    platform: { ...facts.platform, ...platform },
    system: { ...facts.system, ...system },
    addresses: addresses?.map(toStatus) ?? facts.addresses,
  };
}

function toStatus(given: NodeAddress, index: number): AddressStatus {
  const status = typeof given === "string" ? { address: given } : given;
  if (!ipaddr.isValidCIDR(status.address)) {
    const message = `${JSON.stringify(status.address)} is not an address with a prefix length`;
    throw new ConfigError([{ path: `addresses[${index}]`, message, fix: 'give one such as "192.0.2.10/24"' }]);
  }
  const [ip] = ipaddr.parseCIDR(status.address);
  const scope = ip.range() === "linkLocal" ? "link" : "global";
  return { linkName: "eth0", family: ip.kind() === "ipv4" ? "inet4" : "inet6", scope, flags: ["permanent"], ...status };
}

export function bootsWithUki({ secureBoot, bootloader }: Facts): boolean {
  return secureBoot || bootloader === "sd-boot";
}

function toDisks(given: readonly NodeDisk[]): DiskSpec[] {
  const disks = [...given, LOOP_DEVICE].map((each, index): DiskSpec => {
    const disk: Exclude<NodeDisk, string> = typeof each === "string" ? { devPath: each } : each;
    const { devPath, size = 100 * 2 ** 30 } = disk;
    if (!/^\/dev\/[\w-]+$/.test(devPath)) {
      const message = `${JSON.stringify(devPath)} is not the path of a device`;
      throw new ConfigError([{ path: `disks[${index}]`, message, fix: 'give one such as "/dev/sda"' }]);
    }
    const transport = devPath.startsWith("/dev/nvme") ? "nvme" : devPath.startsWith("/dev/vd") ? "virtio" : "sata";
    const sizes = { size, prettySize: prettySize(size), ioSize: 512, sectorSize: 512 };
    const names = {
      model: "Simulated disk",
      serial: `SIM${index}`,
      modalias: "",
      wwid: "",
      uuid: "",
      firmwareVersion: "",
    };
    const place = { transport, busPath: "", subSystem: "/sys/class/block", secondaryDisks: [], symlinks: [] };
    return { ...sizes, ...names, ...place, readonly: false, cdrom: false, rotational: false, ...disk };
  });
  return disks.sort((a, b) => (a.devPath < b.devPath ? -1 : 1));
}

function prettySize(bytes: number): string {
  const power = Math.floor(Math.log10(Math.max(bytes, 1)) / 3);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(value < 10 && power > 0 ? 1 : 0)} ${["", ..."kMGTPE"][power]}B`;
}

function toLinks(given: readonly NodeLink[]): Facts["links"] {
  return [LOOPBACK, ...given].map((each, index) => {
    const link: Exclude<NodeLink, string> = typeof each === "string" ? { name: each } : each;
    const mac = link.hardwareAddr ?? `52:54:00${randomBytes(3).toString("hex").replace(/../g, ":$&")}`;
    const addresses = { hardwareAddr: mac, permanentAddr: mac, broadcastAddr: "ff:ff:ff:ff:ff:ff" };
    const place = { index: index + 1, linkIndex: 0, masterIndex: 0, type: ETHERNET, kind: "", slaveKind: "" };
    const state = { flags: 0x11043, mtu: 1500, queueDisc: "", operationalState: 6, linkState: true };
    const driver = { driver: "virtio_net", driverVersion: "", firmwareVersion: "", busPath: `0000:00:0${index}.0` };
    const device = {
      pciid: "",
      productId: "",
      vendorId: "",
      product: "",
      vendor: "",
      speedMegabits: 1000,
      port: 0,
      duplex: 1,
    };
    return { ...addresses, ...place, ...state, ...driver, ...device, alias: "", altNames: [], ...link };
  });
}
