import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";

interface BalancerOptions {
  vpcId: pulumi.Input<string>;
  subnets: pulumi.Input<string>[];
  internal: boolean;
  /** The networks that may connect. */
  clients: string[];
  ports: number[];
}

/** A network load balancer in front of the control planes. */
export function createBalancer(name: string, { vpcId, subnets, internal, clients, ports }: BalancerOptions) {
  const rules = ports.map((port) => ({ protocol: "tcp", fromPort: port, toPort: port }));
  const group = new aws.ec2.SecurityGroup(name, {
    vpcId,
    ingress: rules.map((rule) => ({ ...rule, cidrBlocks: clients })),
    egress: rules.map((rule) => ({ ...rule, cidrBlocks: ["0.0.0.0/0"] })),
  });
  const balancer = new aws.lb.LoadBalancer(name, {
    loadBalancerType: "network",
    internal,
    subnets,
    securityGroups: [group.id],
    enableCrossZoneLoadBalancing: true,
  });
  const services = ports.map((port) => {
    // With the client's address preserved, a control plane could not reach itself through the balancer.
    const targets = new aws.lb.TargetGroup(`${name}-${port}`, {
      vpcId,
      protocol: "TCP",
      port,
      preserveClientIp: "false",
    });
    const listener = new aws.lb.Listener(`${name}-${port}`, {
      loadBalancerArn: balancer.arn,
      protocol: "TCP",
      port,
      defaultActions: [{ type: "forward", targetGroupArn: targets.arn }],
    });
    return { port, targets, listener };
  });
  return {
    dnsName: balancer.dnsName,
    /** The rules that let it reach the nodes. */
    ingress: rules.map((rule) => ({ ...rule, securityGroups: [group.id] })),
    attach: (node: string, instance: aws.ec2.Instance) =>
      services.map(
        ({ port, targets, listener }) =>
          new aws.lb.TargetGroupAttachment(
            `${name}-${port}-${node}`,
            { targetGroupArn: targets.arn, targetId: instance.id },
            { dependsOn: listener },
          ),
      ),
  };
}
