import * as aws from "@pulumi/aws";

/** A VPC. Each zone has a private subnet for the nodes, and a public one with their NAT gateway. */
export function createNetwork(name: string, zones: readonly string[]) {
  const cidrBlock = "10.0.0.0/16";
  const vpc = new aws.ec2.Vpc(name, { cidrBlock, enableDnsHostnames: true, tags: { Name: name } });
  const internet = new aws.ec2.InternetGateway(name, { vpcId: vpc.id });

  function subnet(
    name: string,
    availabilityZone: string,
    block: number,
    wayOut: Partial<aws.types.input.ec2.RouteTableRoute>,
  ) {
    const { id } = new aws.ec2.Subnet(name, { vpcId: vpc.id, availabilityZone, cidrBlock: `10.0.${block * 16}.0/20` });
    const routes = new aws.ec2.RouteTable(name, { vpcId: vpc.id, routes: [{ cidrBlock: "0.0.0.0/0", ...wayOut }] });
    const routed = new aws.ec2.RouteTableAssociation(name, { subnetId: id, routeTableId: routes.id });
    // What is placed in the subnet then waits for its route.
    return routed.subnetId.apply((id) => id!);
  }

  const publicSubnetIds = zones.map((zone, index) =>
    subnet(`${name}-public-${zone}`, zone, index, { gatewayId: internet.id }),
  );
  const privateSubnetIds = zones.map((zone, index) => {
    const { allocationId } = new aws.ec2.Eip(`${name}-${zone}`, { domain: "vpc" });
    const nat = new aws.ec2.NatGateway(`${name}-${zone}`, { allocationId, subnetId: publicSubnetIds[index] });
    return subnet(`${name}-private-${zone}`, zone, 8 + index, { natGatewayId: nat.id });
  });
  return { vpcId: vpc.id, cidrBlock, publicSubnetIds, privateSubnetIds };
}
