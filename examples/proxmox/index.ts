import * as proxmox from "@muhlba91/pulumi-proxmoxve";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
const clusterName = settings.get("clusterName") ?? "prod";
/** Who may reach the Talos and Kubernetes APIs. It must include the machine that runs `pulumi up`. */
const adminCidrs = settings.requireObject<string[]>("adminCidrs");
const datastoreId = settings.get("datastore") ?? "local-lvm";

const versions = { talosVersion: "v1.12", osVersion: "v1.12.6", kubernetesVersion: "1.34.1" };
const network = { bridge: "vmbr0", prefix: 24, gateway: "192.0.2.1", nameservers: ["192.0.2.1"], vip: "192.0.2.10" };

const machines = [
  { name: "cp-1", type: "controlplane", host: "pve1", ip: "192.0.2.11", cores: 2, memory: 4096 },
  { name: "cp-2", type: "controlplane", host: "pve2", ip: "192.0.2.12", cores: 2, memory: 4096 },
  { name: "cp-3", type: "controlplane", host: "pve3", ip: "192.0.2.13", cores: 2, memory: 4096 },
  { name: "worker-1", type: "worker", host: "pve1", ip: "192.0.2.21", cores: 4, memory: 8192 },
  { name: "worker-2", type: "worker", host: "pve2", ip: "192.0.2.22", cores: 4, memory: 8192 },
] as const;

// The nocloud platform reads Proxmox's cloud-init drive, so a VM has its address already in maintenance mode.
const image = new talos.ImageSchematic(clusterName, {
  osVersion: versions.osVersion,
  platform: "nocloud",
  extensions: ["siderolabs/qemu-guest-agent"],
});

const isos = new Map(
  [...new Set(machines.map(({ host }) => host))].map((host) => [
    host,
    new proxmox.download.File(`talos-${host}`, {
      nodeName: host,
      datastoreId: "local",
      contentType: "iso",
      url: image.isoUrl,
      fileName: pulumi.interpolate`${clusterName}-talos-${versions.osVersion}-${image.schematicId}.iso`,
    }),
  ]),
);

const accept = (source: readonly string[], dport?: string) =>
  ({ type: "in", action: "ACCEPT", source: source.join(","), ...(dport && { proto: "tcp", dport }) }) as const;
const rules = [accept([network.vip, ...machines.map(({ ip }) => ip)]), accept(adminCidrs, "6443,50000")];

const firewalls: pulumi.Resource[] = [];
const nodes = machines.map(({ name, type, host, ip, cores, memory }): [string, talos.NodeArgs] => {
  const [hostname, address] = [`${clusterName}-${name}`, `${ip}/${network.prefix}`];
  const vm = new proxmox.VmLegacy(
    name,
    {
      name: hostname,
      nodeName: host,
      operatingSystem: { type: "l26" },
      agent: { enabled: true },
      cpu: { type: "x86-64-v2-AES", cores },
      memory: { dedicated: memory },
      scsiHardware: "virtio-scsi-pci",
      disks: [{ interface: "scsi0", datastoreId, size: 40, discard: "on" }],
      cdrom: { interface: "ide0", fileId: isos.get(host)!.id },
      // The ISO boots only while the disk is blank.
      bootOrders: ["scsi0", "ide0"],
      networkDevices: [{ bridge: network.bridge, firewall: true }],
      initialization: {
        datastoreId,
        ipConfigs: [{ ipv4: { address, gateway: network.gateway } }],
        dns: { servers: network.nameservers },
      },
      // Otherwise a change to all the VMs would reboot all of them at once.
      rebootAfterUpdate: false,
      stopOnDestroy: true,
    },
    { deleteBeforeReplace: true },
  );

  // A machine in maintenance mode takes a config from anyone who can reach it.
  const guest = { nodeName: host, vmId: vm.vmId };
  const allowed = new proxmox.firewall.RulesLegacy(name, { ...guest, rules });
  firewalls.push(
    new proxmox.firewall.OptionsLegacy(name, { ...guest, enabled: true, inputPolicy: "DROP" }, { dependsOn: allowed }),
  );

  // Proxmox gives a deleted VM's id to the next one, but not its MAC address.
  const mac = vm.networkDevices.apply((devices) => devices![0].macAddress);
  return [name, { type, hostname, ip: address, machineId: pulumi.interpolate`${vm.id}/${mac}` }];
});

const secrets = new talos.ClusterSecrets(clusterName, { talosVersion: versions.talosVersion }, { protect: true });

const cluster = new talos.Cluster(
  clusterName,
  {
    ...versions,
    secrets,
    clusterName,
    clusterEndpoint: `https://${network.vip}:6443`,
    base: {
      machine: { install: { disk: "/dev/sda", image: image.installerImage } },
      staticNetwork: { interface: "eth0", gateway: network.gateway },
      nameservers: network.nameservers,
    },
    controlplane: { vip: network.vip },
    nodes: Object.fromEntries(nodes),
    onDestroy: "reset",
  },
  { dependsOn: firewalls },
);

export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
