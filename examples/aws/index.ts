import { gzipSync } from "node:zlib";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { createBalancer } from "./balancer";
import { createNetwork } from "./network";
import { installWorkloads } from "./workloads";

const settings = new pulumi.Config();
const clusterName = settings.get("clusterName") ?? "prod";
/** Who may reach the Talos and Kubernetes APIs. It must include the machine that runs `pulumi up`. */
const adminCidrs = settings.requireObject<string[]>("adminCidrs");
/** Talos's image for the region. */
const ami = settings.require("ami");
const region = new pulumi.Config("aws").require("region");
const zones = settings.getObject<string[]>("zones") ?? ["a", "b", "c"].map((letter) => region + letter);

const talosVersion = "v1.12";

// Resize one instance per `up`: EC2 stops an instance for that, and Pulumi would stop them all at once.
const instances = [
  { name: "cp-1", type: "controlplane", instanceType: "m6i.large", zone: 0 },
  { name: "cp-2", type: "controlplane", instanceType: "m6i.large", zone: 1 },
  { name: "cp-3", type: "controlplane", instanceType: "m6i.large", zone: 2 },
  { name: "worker-1", type: "worker", instanceType: "m6i.xlarge", zone: 0 },
  { name: "worker-2", type: "worker", instanceType: "m6i.xlarge", zone: 1 },
] as const;

const { vpcId, cidrBlock, publicSubnetIds, privateSubnetIds } = createNetwork(clusterName, zones);

// Both exist before any instance does, so their names can be in its user data.
const internal = createBalancer(`${clusterName}-int`, {
  vpcId,
  subnets: privateSubnetIds,
  internal: true,
  clients: [cidrBlock],
  ports: [6443],
});
const external = createBalancer(`${clusterName}-ext`, {
  vpcId,
  subnets: publicSubnetIds,
  internal: false,
  clients: adminCidrs,
  ports: [6443, 50000],
});

const nodeGroup = new aws.ec2.SecurityGroup(`${clusterName}-nodes`, {
  vpcId,
  ingress: [{ protocol: "-1", fromPort: 0, toPort: 0, self: true }, ...internal.ingress, ...external.ingress],
  egress: [{ protocol: "-1", fromPort: 0, toPort: 0, cidrBlocks: ["0.0.0.0/0"] }],
});

// It needs no instance, so its configs can be their user data.
const configuration = new talos.ClusterConfiguration(clusterName, {
  secrets: new talos.ClusterSecrets(clusterName, { talosVersion }, { protect: true }),
  clusterName,
  clusterEndpoint: pulumi.interpolate`https://${internal.dnsName}:6443`,
  additionalSans: [external.dnsName],
  talosVersion,
  osVersion: "v1.12.6",
  kubernetesVersion: "1.34.1",
  mode: "cloud",
  base: {
    installDisk: "/dev/nvme0n1",
    // Talos's AMIs have this extension. An upgrade replaces the whole image, so its installer must have it too.
    schematic: { platform: "aws", extensions: ["siderolabs/ecr-credential-provider"] },
  },
  // Cilium takes the place of both Flannel and kube-proxy.
  controlplane: { cni: "none", cluster: { proxy: { disabled: true } } },
  nodes: Object.fromEntries(instances.map(({ name, type }) => [name, { type }])),
});

/** EC2 takes 16 KB, and a plain control plane's config nearly fills that. Talos unpacks gzip by itself. */
function asUserData(config: string): string {
  const packed = gzipSync(config);
  if (packed.length <= 16 * 1024) return packed.toString("base64");
  throw new Error(`the user data is ${packed.length} bytes, over EC2's 16 KB: take large manifests out of the config`);
}

const attachments: pulumi.Resource[] = [];
const nodes = instances.map(({ name, type, instanceType, zone }): [string, talos.NodeAddressArgs] => {
  const instance = new aws.ec2.Instance(
    name,
    {
      ami,
      instanceType,
      subnetId: privateSubnetIds[zone % privateSubnetIds.length],
      vpcSecurityGroupIds: [nodeGroup.id],
      userDataBase64: configuration.configs[name].apply(asUserData),
      // One hop keeps pods away from the user data, which on a control plane holds the CAs' keys.
      metadataOptions: { httpTokens: "required", httpPutResponseHopLimit: 1 },
      rootBlockDevice: { volumeType: "gp3", volumeSize: 50, encrypted: true },
      tags: { Name: `${clusterName}-${name}` },
    },
    // Both matter at the first boot alone, and a change to either would stop or replace every instance at once.
    { ignoreChanges: ["userDataBase64", "ami"], deleteBeforeReplace: true },
  );
  if (type === "controlplane") attachments.push(...internal.attach(name, instance), ...external.attach(name, instance));
  // No instance has a public address. Whichever control plane the balancer picks forwards to it.
  return [name, { node: instance.privateIp, endpoint: external.dnsName, machineId: instance.id }];
});

// From here on the Cluster makes every change, one node at a time.
const cluster = new talos.Cluster(
  clusterName,
  {
    configuration,
    nodes: Object.fromEntries(nodes),
    kubernetesEndpoint: pulumi.interpolate`https://${external.dnsName}:6443`,
    onDestroy: "reset",
  },
  { dependsOn: attachments },
);

installWorkloads(clusterName, cluster.kubeconfig);

export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
