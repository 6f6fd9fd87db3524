import * as aws from "@pulumi/aws";

/** A VPC with one public subnet in each zone. */
export function createNetwork(name: string, zones: readonly string[]) {
  const vpc = new aws.ec2.Vpc(name, { cidrBlock: "10.0.0.0/16", enableDnsHostnames: true, tags: { Name: name } });
  const gateway = new aws.ec2.InternetGateway(name, { vpcId: vpc.id });
  const routes = new aws.ec2.RouteTable(name, {
    vpcId: vpc.id,
    routes: [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }],
  });
  const subnetIds = zones.map((availabilityZone, index) => {
    const cidrBlock = `10.0.${index * 16}.0/20`;
    const subnet = new aws.ec2.Subnet(`${name}-${availabilityZone}`, { vpcId: vpc.id, availabilityZone, cidrBlock });
    const routed = new aws.ec2.RouteTableAssociation(`${name}-${availabilityZone}`, {
      subnetId: subnet.id,
      routeTableId: routes.id,
    });
    // What is placed in the subnet then waits for its route.
    return routed.subnetId.apply((id) => id!);
  });
  return { vpcId: vpc.id, subnetIds };
}
