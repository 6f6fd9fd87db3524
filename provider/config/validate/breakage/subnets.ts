import { isCidr } from "../syntax";
import type { ClusterSubnet } from "./cluster-subnets";
import type { Effective } from "./effective";
import { isGateOn } from "./gates";
import { parseBool, partsOf, type Program } from "./programs";
import { holds, isIPv6 } from "./ranges";

/** The cluster's DNS service takes the tenth address. */
const MIN_SERVICE_HOST_BITS = 4;
const MAX_SERVICE_HOST_BITS = 20;
const MAX_IPV6_NODE_BITS = 16;

/** Pod and service subnets that Kubernetes refuses. */
export function checkSubnets(config: Effective): void {
  const { clusterNetwork, programs, subnets } = config;
  const pods = subnets.filter(({ use }) => use === "pod");
  const services = subnets.filter(({ use }) => use === "service");
  for (const pod of pods) {
    const service = services.find(({ range }) => holds(range, pod.range) || holds(pod.range, range));
    if (!service) continue;
    const message = `the pod subnet ${pod.text} overlaps the service subnet ${service.text}`;
    pod.field.advise(message, "give pods and services ranges of their own", service.field);
  }

  // Talos itself checks the document, though not against the controller manager's flags.
  const isDocument = clusterNetwork.parent === undefined;
  const controllerManager = programs["kube-controller-manager"];
  if (controllerManager && allocatesRanges(controllerManager)) checkNodeRanges(pods, controllerManager, config);
  if (isDocument) return;

  for (const key of ["podSubnets", "serviceSubnets"]) {
    for (const field of clusterNetwork.get(key).items) {
      if (field.text === undefined || subnets.some(({ text }) => text === field.text) || isCidr(field.text)) continue;
      field.error(`${field.quoted} is not a subnet, so Kubernetes does not start`, "write it as in 192.0.2.0/24");
    }
  }
  const apiServer = programs["kube-apiserver"];
  if (!apiServer?.argument("service-cluster-ip-range").absent) return;
  checkFamilies(services, "kube-apiserver");
  for (const service of services) checkServiceSize(service, apiServer);
}

function checkFamilies(subnets: readonly ClusterSubnet[], program: string): void {
  for (const [index, { range, text, field }] of subnets.entries()) {
    if (!subnets.slice(0, index).some((earlier) => isIPv6(earlier.range) === isIPv6(range))) continue;
    const message = `${text} is a second subnet of its IP family, so ${program} does not start`;
    field.error(message, "give at most one IPv4 and one IPv6 subnet");
  }
}

function checkServiceSize({ range, text, field }: ClusterSubnet, apiServer: Program): void {
  const width = range.bytes.length * 8;
  if (width - range.bits < MIN_SERVICE_HOST_BITS) {
    field.error(`${text} is too small for services`, `use /${width - MIN_SERVICE_HOST_BITS} or a shorter prefix`);
  }
  if (width - range.bits <= MAX_SERVICE_HOST_BITS) return;
  const gates = ["MultiCIDRServiceAllocator", "DisableAllocatorDualWrite"];
  if (gates.some((gate) => isGateOn(apiServer, gate) === false)) {
    field.error(
      `${text} is too large for services, so ${apiServer.title} does not start`,
      `use /${width - MAX_SERVICE_HOST_BITS} or a longer prefix; Kubernetes lifts this limit in 1.34`,
    );
  }
}

/** Whether the controller manager is known to cut the config's pod subnets into a range for each node. */
function allocatesRanges(program: Program): boolean {
  if (program.args.empty) return true;
  const allocates = program.argument("allocate-node-cidrs");
  return (
    (allocates.absent || parseBool(allocates.text) === true) &&
    program.argument("cluster-cidr").absent &&
    program.argument("cidr-allocator-type").is("", "RangeAllocator") &&
    partsOf(program.argument("controllers"))?.some((name) => /^-node-?ipam/.test(name)) === false
  );
}

function checkNodeRanges(pods: readonly ClusterSubnet[], program: Program, { clusterNetwork, talos }: Effective): void {
  const isDocument = clusterNetwork.parent === undefined;
  if (!isDocument) checkFamilies(pods, program.name);

  const single = program.argument("node-cidr-mask-size");
  const [four, six] = [program.argument("node-cidr-mask-size-ipv4"), program.argument("node-cidr-mask-size-ipv6")];
  if (single.filled && (talos.passesNodeMaskSizes || pods.length > 1 || four.filled || six.filled)) {
    const reason = talos.passesNodeMaskSizes ? "Talos passes the flag for each IP family" : "there are two IP families";
    const message = `${program.name} does not start with node-cidr-mask-size, since ${reason}`;
    return single.error(message, "use node-cidr-mask-size-ipv4 or node-cidr-mask-size-ipv6");
  }

  for (const { range, text, field } of pods) {
    const flag = single.absent ? (isIPv6(range) ? six : four) : single;
    if (flag.absent && isDocument) continue;
    const size = flag.absent ? (isIPv6(range) ? 64 : 24) : Number(flag.text);
    const isTooLarge = isIPv6(range) && size - range.bits > MAX_IPV6_NODE_BITS;
    if (!isTooLarge && !(size < range.bits)) continue;
    field.error(
      `${text} is too ${isTooLarge ? "large" : "small"} to give each node a /${size}, so ${program.name} does not start`,
      `use a prefix ${isIPv6(range) ? `from /${size - MAX_IPV6_NODE_BITS} ` : "up "}to /${size}, or set its argument ${flag.key}`,
      flag,
    );
  }
}
