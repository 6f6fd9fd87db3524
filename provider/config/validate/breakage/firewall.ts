import { hasUnknown } from "../../../core/unknown";
import { TALOS_API_PORT } from "../../api-address";
import type { Field } from "../field";
import { type Effective, mayHaveKernelArgument } from "./effective";
import { rangeOf } from "./ranges";

interface Need {
  readonly port: number;
  readonly protocol: "tcp" | "udp";
  /** Completes "so". */
  readonly effect: string;
}

const FLANNEL_PORT = 4789;
const KUBESPAN_PORT = 51820;
/** The ports from which Linux opens connections, and how many of them a rule may cover before that shows. */
const EPHEMERAL = { first: 32768, last: 60999, tolerated: 256 };

function portRanges(rule: Field): (readonly [first: number, last: number])[] {
  return rule.get("portSelector", "ports").items.map(({ text = "" }) => {
    const [first = NaN, last = first] = text.split("-").map(Number);
    return [first, last];
  });
}

function opens(rule: Field, { port, protocol }: Pick<Need, "port" | "protocol">): boolean {
  if (!rule.get("portSelector", "protocol").is(protocol) || rule.get("ingress").empty) return false;
  return portRanges(rule).some(([first, last]) => first <= port && port <= last);
}

/** An ingress firewall that shuts out what the node's role needs. */
export function checkFirewall(config: Effective): void {
  const { context, talos } = config;
  const rules = context.all("NetworkRuleConfig");
  const action = context.first("NetworkDefaultActionConfig")?.get("ingress");
  if (!context.isComplete || rules.some(({ value }) => hasUnknown(value))) return;
  if (action?.is("block")) checkOpenPorts(action, rules, config);
  else if (!action?.unknown && !talos.alwaysAcceptsReplies) rules.forEach(checkReplies);
}

function checkOpenPorts(action: Field, rules: readonly Field[], config: Effective): void {
  const { context } = config;
  const report = (severity: "error" | "advise", need: Need) => {
    if (Number.isNaN(need.port) || rules.some((rule) => opens(rule, need))) return;
    const message = `ingress is blocked and no rule opens port ${need.port}/${need.protocol}, so ${need.effect}`;
    action[severity](message, "add a NetworkRuleConfig document for it");
  };
  const kubeSpan = context.first("KubeSpanConfig") ?? context.v1alpha1.get("machine", "network", "kubespan");
  const meshed = kubeSpan.get("enabled");

  // The firewall trusts the links of SideroLink and KubeSpan.
  if (context.lacks("SideroLinkConfig") && !mayHaveKernelArgument(context, "siderolink.api=")) {
    const effect = meshed.empty ? "no one can manage or mend this node" : "it can be managed only through KubeSpan";
    report(meshed.empty ? "error" : "advise", { port: TALOS_API_PORT, protocol: "tcp", effect });
  }
  if (context.isControlPlane) {
    report("advise", { port: config.apiPort.port, protocol: "tcp", effect: "the Kubernetes API is shut off" });
  }
  if (meshed.filled) report("advise", { port: KUBESPAN_PORT, protocol: "udp", effect: "KubeSpan's peers cannot call" });
  if (meshed.empty) for (const need of clusterNeeds(config)) report("advise", need);
}

/** The ports that the cluster's nodes call on each other. */
function clusterNeeds({ context, clusterNetwork }: Effective): Need[] {
  const needs: Need[] = [{ port: 10250, protocol: "tcp", effect: "kubectl logs, exec and metrics fail for this node" }];
  if (context.isControlPlane) {
    needs.push(
      { port: 50001, protocol: "tcp", effect: "workers get no certificate from trustd" },
      { port: 2379, protocol: "tcp", effect: "no other control plane can join etcd through this one" },
      { port: 2380, protocol: "tcp", effect: "etcd's peers cannot reach this member" },
    );
  }
  const flannel = context.first("KubeFlannelCNIConfig");
  const hasVxlan = flannel
    ? flannel.get("backendType").is("vxlan")
    : clusterNetwork.parent !== undefined &&
      clusterNetwork.present &&
      clusterNetwork.get("cni", "name").is("", "flannel");
  // Without a port, Flannel leaves the choice to Linux.
  const port = flannel ? (flannel.get("backendPort").empty ? 8472 : flannel.get("backendPort").number) : FLANNEL_PORT;
  if (hasVxlan) needs.push({ port, protocol: "udp", effect: "Flannel carries no pod traffic to this node" });
  return needs;
}

function checkReplies(rule: Field): void {
  const isOpenToAll = rule.get("ingress").items.some((from) => rangeOf(from.get("subnet").text)?.bits === 0);
  const covered = portRanges(rule).reduce(
    (sum, [first, last]) => sum + Math.max(0, Math.min(last, EPHEMERAL.last) - Math.max(first, EPHEMERAL.first) + 1),
    0,
  );
  if (isOpenToAll || covered <= EPHEMERAL.tolerated || !rule.get("portSelector", "protocol").is("tcp", "udp")) return;
  rule
    .get("portSelector", "ports")
    .advise(
      "while the default action is accept, a rule for these ports also drops replies to the node's own requests, such as DNS and NTP",
      `leave out the ports ${EPHEMERAL.first} to ${EPHEMERAL.last}, or set ingress: block in NetworkDefaultActionConfig`,
    );
}
