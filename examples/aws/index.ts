import { gzipSync } from "node:zlib";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { createNetwork } from "./network";

const settings = new pulumi.Config();
const clusterName = settings.get("clusterName") ?? "prod";
/** Who may reach the Talos and Kubernetes APIs. It must include the machine that runs `pulumi up`. */
const adminCidrs = settings.requireObject<string[]>("adminCidrs");
/** Talos's image for the region. */
const ami = settings.require("ami");
const region = new pulumi.Config("aws").require("region");
const zones = settings.getObject<string[]>("zones") ?? ["a", "b", "c"].map((letter) => region + letter);

const versions = { talosVersion: "v1.12", osVersion: "v1.12.6", kubernetesVersion: "1.34.1" };

// Resize one instance per `up`: EC2 stops an instance for that, and Pulumi would stop them all at once.
const instances = [
  { name: "cp-1", type: "controlplane", instanceType: "m6i.large", zone: 0 },
  { name: "cp-2", type: "controlplane", instanceType: "m6i.large", zone: 1 },
  { name: "cp-3", type: "controlplane", instanceType: "m6i.large", zone: 2 },
  { name: "worker-1", type: "worker", instanceType: "m6i.xlarge", zone: 0 },
  { name: "worker-2", type: "worker", instanceType: "m6i.xlarge", zone: 1 },
] as const;

const { vpcId, subnetIds } = createNetwork(clusterName, zones);

// The addresses and the endpoint exist before any instance does, so they can be in its user data.
const machines = instances.map((instance) => ({
  ...instance,
  address: new aws.ec2.Eip(instance.name, { domain: "vpc" }),
}));

const anywhere = { protocol: "-1", fromPort: 0, toPort: 0, cidrBlocks: ["0.0.0.0/0"] };
const tcp = (port: number) => ({ protocol: "tcp", fromPort: port, toPort: port });
// The nodes reach the public endpoint from their public addresses.
const nodeCidrs = machines.map(({ address }) => pulumi.interpolate`${address.publicIp}/32`);
const balancerGroup = new aws.ec2.SecurityGroup(`${clusterName}-api`, {
  vpcId,
  ingress: [{ ...tcp(6443), cidrBlocks: [...adminCidrs, ...nodeCidrs] }],
  egress: [anywhere],
});
const nodeGroup = new aws.ec2.SecurityGroup(`${clusterName}-nodes`, {
  vpcId,
  ingress: [
    { protocol: "-1", fromPort: 0, toPort: 0, self: true },
    { ...tcp(6443), securityGroups: [balancerGroup.id] },
    { ...tcp(50000), cidrBlocks: adminCidrs },
  ],
  egress: [anywhere],
});

const balancer = new aws.lb.LoadBalancer(clusterName, {
  loadBalancerType: "network",
  subnets: subnetIds,
  securityGroups: [balancerGroup.id],
  enableCrossZoneLoadBalancing: true,
});
// With the client's address preserved, a control plane could not reach itself through the balancer.
const targets = new aws.lb.TargetGroup(clusterName, { vpcId, protocol: "TCP", port: 6443, preserveClientIp: "false" });
const listener = new aws.lb.Listener(clusterName, {
  loadBalancerArn: balancer.arn,
  protocol: "TCP",
  port: 6443,
  defaultActions: [{ type: "forward", targetGroupArn: targets.arn }],
});

const secrets = new talos.ClusterSecrets(clusterName, { talosVersion: versions.talosVersion }, { protect: true });
// Talos's AMIs have this extension. An upgrade replaces the whole image, so its installer must have it too.
const image = new talos.ImageSchematic(clusterName, {
  osVersion: versions.osVersion,
  platform: "aws",
  extensions: ["siderolabs/ecr-credential-provider"],
});

const common = {
  ...versions,
  secrets,
  clusterName,
  clusterEndpoint: pulumi.interpolate`https://${balancer.dnsName}:6443`,
  mode: "cloud",
} as const;

const patches: talos.PatchInput[] = [{ machine: { install: { disk: "/dev/nvme0n1", image: image.installerImage } } }];

/** EC2 takes 16 KB, and a plain control plane's config nearly fills that. Talos unpacks gzip by itself. */
function asUserData(config: string): string {
  const packed = gzipSync(config);
  if (packed.length <= 16 * 1024) return packed.toString("base64");
  throw new Error(`the user data is ${packed.length} bytes, over EC2's 16 KB: give large patches to the Cluster alone`);
}

const nodes = machines.map(({ name, type, instanceType, zone, address }): [string, talos.NodeArgs] => {
  // The public address is NAT: no interface has it, so the Talos API's certificate must be told of it.
  const own: talos.PatchInput[] = [{ machine: { certSANs: [address.publicIp] } }];
  // The Cluster needs each instance's id, so its configs cannot be their user data. This one needs no instance.
  const boot = new talos.MachineConfiguration(`boot-${name}`, {
    ...common,
    machineType: type,
    patches: [...patches, ...own],
    translate: true,
  });
  const instance = new aws.ec2.Instance(
    name,
    {
      ami,
      instanceType,
      subnetId: subnetIds[zone % subnetIds.length],
      vpcSecurityGroupIds: [nodeGroup.id],
      userDataBase64: boot.text.apply(asUserData),
      // One hop keeps pods away from the user data, which on a control plane holds the CAs' keys.
      metadataOptions: { httpTokens: "required", httpPutResponseHopLimit: 1 },
      rootBlockDevice: { volumeType: "gp3", volumeSize: 50, encrypted: true },
      tags: { Name: `${clusterName}-${name}` },
    },
    // Both matter at the first boot alone, and a change to either would stop or replace every instance at once.
    { ignoreChanges: ["userDataBase64", "ami"], deleteBeforeReplace: true },
  );
  const association = new aws.ec2.EipAssociation(name, { instanceId: instance.id, allocationId: address.allocationId });
  if (type === "controlplane") {
    new aws.lb.TargetGroupAttachment(name, { targetGroupArn: targets.arn, targetId: instance.id });
  }
  return [name, { type, node: address.publicIp, machineId: association.instanceId, patches: own }];
});

// From here on the Cluster makes every change, one node at a time.
const cluster = new talos.Cluster(
  clusterName,
  { ...common, base: { patches }, nodes: Object.fromEntries(nodes), onDestroy: "reset" },
  { dependsOn: listener },
);

export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
