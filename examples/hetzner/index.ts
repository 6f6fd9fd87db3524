import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
const clusterName = settings.get("clusterName") ?? "prod";
const location = settings.get("location") ?? "fsn1";
const networkZone = settings.get("networkZone") ?? "eu-central";
/** Who may reach the Talos API. It must include the machine that runs `pulumi up`. */
const adminCidrs = settings.requireObject<string[]>("adminCidrs");
/** The id of a snapshot of Talos's disk image. */
const snapshot = settings.require("snapshot");

const versions = { talosVersion: "v1.12", osVersion: "v1.12.6", kubernetesVersion: "1.34.1" };
const PRIVATE_SUBNET = "10.0.1.0/24";

// Resize one server per `up`: Hetzner stops a server for that, and Pulumi would stop them all at once.
const servers = [
  { name: "cp-1", type: "controlplane", serverType: "cpx22", ip: "10.0.1.11" },
  { name: "cp-2", type: "controlplane", serverType: "cpx22", ip: "10.0.1.12" },
  { name: "cp-3", type: "controlplane", serverType: "cpx22", ip: "10.0.1.13" },
  { name: "worker-1", type: "worker", serverType: "cpx32", ip: "10.0.1.21" },
  { name: "worker-2", type: "worker", serverType: "cpx32", ip: "10.0.1.22" },
] as const;

/** Hetzner's ids are numbers, and Pulumi's are text. */
const idOf = (resource: pulumi.CustomResource) => resource.id.apply(Number);

const network = new hcloud.Network(clusterName, { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet(clusterName, {
  networkId: idOf(network),
  type: "cloud",
  networkZone,
  ipRange: PRIVATE_SUBNET,
});

// It filters the public interfaces alone. All of the cluster's own traffic stays on the private network.
const firewall = new hcloud.Firewall(clusterName, {
  rules: [{ description: "Talos API", direction: "in", protocol: "tcp", port: "50000", sourceIps: adminCidrs }],
});

// The endpoint exists before any server does, so it can be in their user data.
const balancer = new hcloud.LoadBalancer(clusterName, { loadBalancerType: "lb11", location });
const attachment = new hcloud.LoadBalancerNetwork(clusterName, {
  loadBalancerId: idOf(balancer),
  subnetId: subnet.id,
  ip: "10.0.1.2",
});
const service = new hcloud.LoadBalancerService(clusterName, {
  loadBalancerId: balancer.id,
  protocol: "tcp",
  listenPort: 6443,
  destinationPort: 6443,
});
const target = new hcloud.LoadBalancerTarget(
  clusterName,
  {
    loadBalancerId: idOf(balancer),
    type: "label_selector",
    labelSelector: `cluster=${clusterName},role=controlplane`,
    usePrivateIp: true,
  },
  { dependsOn: attachment },
);

const secrets = new talos.ClusterSecrets(clusterName, { talosVersion: versions.talosVersion }, { protect: true });
const image = new talos.ImageSchematic(clusterName, { osVersion: versions.osVersion, platform: "hcloud" });

const common = {
  ...versions,
  secrets,
  clusterName,
  clusterEndpoint: pulumi.interpolate`https://${balancer.ipv4}:6443`,
  mode: "cloud",
} as const;

const patches: talos.PatchInput[] = [
  { machine: { install: { image: image.installerImage }, kubelet: { nodeIP: { validSubnets: [PRIVATE_SUBNET] } } } },
];
const controlPlanePatches: talos.PatchInput[] = [
  {
    cluster: {
      etcd: { advertisedSubnets: [PRIVATE_SUBNET] },
      network: { cni: { name: "flannel", flannel: { extraArgs: ["--iface-can-reach=10.0.0.1"] } } },
    },
  },
];

// The Cluster needs each server's address and id, so its configs cannot be their user data. These need no server.
const bootConfig = (machineType: "controlplane" | "worker") =>
  new talos.MachineConfiguration(`boot-${machineType}`, {
    ...common,
    machineType,
    patches,
    controlPlanePatches,
    translate: true,
  }).text;
const userData = { controlplane: bootConfig("controlplane"), worker: bootConfig("worker") };

const spread = new hcloud.PlacementGroup(`${clusterName}-controlplane`, { type: "spread" });

const nodes = servers.map(({ name, type, serverType, ip }): [string, talos.NodeArgs] => {
  const server = new hcloud.Server(
    name,
    {
      name: `${clusterName}-${name}`,
      serverType,
      location,
      image: snapshot,
      userData: userData[type],
      labels: { cluster: clusterName, role: type },
      firewallIds: [idOf(firewall)],
      networks: [{ subnetId: subnet.id, ip, aliasIps: [] }],
      placementGroupId: type === "controlplane" ? idOf(spread) : undefined,
    },
    // Both matter at the first boot alone, and a change to either would replace every server at once.
    { ignoreChanges: ["userData", "image"], deleteBeforeReplace: true },
  );
  return [name, { type, node: server.ipv4Address, machineId: server.id }];
});

// From here on the Cluster makes every change, one node at a time.
const cluster = new talos.Cluster(
  clusterName,
  {
    ...common,
    base: { patches },
    controlplane: { patches: controlPlanePatches },
    nodes: Object.fromEntries(nodes),
    onDestroy: "reset",
  },
  { dependsOn: [service, target] },
);

export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
