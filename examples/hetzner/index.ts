import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { installWorkloads } from "./workloads";

const settings = new pulumi.Config();
const clusterName = settings.get("clusterName") ?? "prod";
const location = settings.get("location") ?? "fsn1";
const networkZone = settings.get("networkZone") ?? "eu-central";
/** Who may reach the Talos API. It must include the machine that runs `pulumi up`. */
const adminCidrs = settings.requireObject<string[]>("adminCidrs");
/** The id of a snapshot of Talos's disk image. */
const snapshot = settings.require("snapshot");

const talosVersion = "v1.12";
const PRIVATE_SUBNET = "10.0.1.0/24";
const BALANCER_IP = "10.0.1.2";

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

// They filter the public interfaces alone. All of the cluster's own traffic stays on the private network.
const firewalls = {
  controlplane: new hcloud.Firewall(`${clusterName}-controlplane`, {
    rules: [{ description: "Talos API", direction: "in", protocol: "tcp", port: "50000", sourceIps: adminCidrs }],
  }),
  worker: new hcloud.Firewall(`${clusterName}-worker`, { rules: [] }),
};

// The endpoint exists before any server does, so it can be in their user data.
const balancer = new hcloud.LoadBalancer(clusterName, { loadBalancerType: "lb11", location });
const attachment = new hcloud.LoadBalancerNetwork(clusterName, {
  loadBalancerId: idOf(balancer),
  subnetId: subnet.id,
  ip: BALANCER_IP,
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

// It needs no server, so its configs can be their user data.
const configuration = new talos.ClusterConfiguration(clusterName, {
  secrets: new talos.ClusterSecrets(clusterName, { talosVersion }, { protect: true }),
  clusterName,
  clusterEndpoint: `https://${BALANCER_IP}:6443`,
  additionalSans: [balancer.ipv4],
  talosVersion,
  osVersion: "v1.12.6",
  kubernetesVersion: "1.34.1",
  mode: "cloud",
  base: {
    schematic: { platform: "hcloud" },
    machine: { kubelet: { nodeIP: { validSubnets: [PRIVATE_SUBNET] } } },
  },
  // Cilium takes the place of both Flannel and kube-proxy.
  controlplane: { cni: "none", cluster: { proxy: { disabled: true }, etcd: { advertisedSubnets: [PRIVATE_SUBNET] } } },
  nodes: Object.fromEntries(servers.map(({ name, type }) => [name, { type }])),
});

const spread = new hcloud.PlacementGroup(`${clusterName}-controlplane`, { type: "spread" });

const machines = servers.map(({ name, type, serverType, ip }) => {
  const server = new hcloud.Server(
    name,
    {
      name: `${clusterName}-${name}`,
      serverType,
      location,
      image: snapshot,
      userData: configuration.configs[name],
      labels: { cluster: clusterName, role: type },
      firewallIds: [idOf(firewalls[type])],
      networks: [{ subnetId: subnet.id, ip, aliasIps: [] }],
      placementGroupId: type === "controlplane" ? idOf(spread) : undefined,
    },
    // Both matter at the first boot alone, and a change to either would replace every server at once.
    { ignoreChanges: ["userData", "image"], deleteBeforeReplace: true },
  );
  return { name, type, ip, server };
});

// A control plane is dialled at its public address. A worker is reached at its private one, through a control plane.
const endpoint = machines.find(({ type }) => type === "controlplane")?.server.ipv4Address;
const nodes = machines.map(({ name, type, ip, server }): [string, talos.NodeAddressArgs] => [
  name,
  { ...(type === "worker" ? { node: ip, endpoint } : { node: server.ipv4Address }), machineId: server.id },
]);

// From here on the Cluster makes every change, one node at a time.
const cluster = new talos.Cluster(
  clusterName,
  {
    configuration,
    nodes: Object.fromEntries(nodes),
    kubernetesEndpoint: pulumi.interpolate`https://${balancer.ipv4}:6443`,
    onDestroy: "reset",
  },
  { dependsOn: [service, target] },
);

installWorkloads(clusterName, cluster.kubeconfig);

export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
