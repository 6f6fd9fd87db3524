import type { Field } from "../field";
import { type Subnet, subnetOf } from "../syntax";

const MIN_HOST_BITS = 4;
const MAX_SERVICE_HOST_BITS = 20;
/** The controller manager hands out at most 2^16 node ranges from a pod subnet. */
const MAX_NODE_BITS = 16;

export function checkKubeNetwork(network: Field): void {
  const masks = { 32: network.get("nodeCIDRMaskSizeIPv4"), 128: network.get("nodeCIDRMaskSizeIPv6") };
  if (masks[32].filled) masks[32].expectBetween(1, 32);
  if (masks[128].filled) masks[128].expectBetween(1, 128);

  const [pods, services] = [network.get("podSubnets"), network.get("serviceSubnets")];
  checkSubnets(pods, (field, subnet) => checkPodSubnet(field, subnet, masks[subnet.width]));
  checkSubnets(services, (field, { width, length }) => {
    if (width - length <= MAX_SERVICE_HOST_BITS) return;
    field.error(
      `${field.quoted} is too large for services`,
      `use /${width - MAX_SERVICE_HOST_BITS} or a longer prefix`,
    );
  });

  const isCountKnown = [pods, services].every((list) => list.filled && list.items.every((item) => !item.unknown));
  if (isCountKnown && pods.items.length !== services.items.length) {
    const message = `there are ${pods.items.length} pod subnets, but ${services.items.length} service subnets`;
    pods.error(message, "give podSubnets and serviceSubnets one subnet each for every IP family", services);
  }
}

function checkSubnets(list: Field, checkSize: (field: Field, subnet: Subnet) => void): void {
  const families = new Set<number>();
  for (const field of list.require("an IPv4 subnet, an IPv6 subnet, or one of each").items) {
    const subnet = subnetOf(field);
    if (!subnet) continue;
    if (families.has(subnet.width)) {
      field.error(`${field.quoted} is a second subnet of its IP family`, "give at most one IPv4 and one IPv6 subnet");
    }
    families.add(subnet.width);
    if (subnet.width - subnet.length >= MIN_HOST_BITS) checkSize(field, subnet);
    else field.error(`${field.quoted} is too small`, `use /${subnet.width - MIN_HOST_BITS} or a shorter prefix`);
  }
}

function checkPodSubnet(field: Field, { width, length }: Subnet, mask: Field): void {
  const perNode = mask.empty ? (width === 32 ? 24 : 64) : mask.number;
  if (perNode < 1 || perNode > width) return;
  if (length > perNode || perNode - length > MAX_NODE_BITS) {
    field.error(
      `${field.quoted} is too ${length > perNode ? "small" : "large"} to give each node a /${perNode}`,
      `use a prefix from /${Math.max(0, perNode - MAX_NODE_BITS)} to /${perNode}, or change ${mask.key}`,
    );
  }
}
