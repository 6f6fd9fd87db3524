import { hasUnknown } from "../../../core/unknown";
import { isLabelValue, isQualifiedName } from "../components";
import type { Field } from "../field";
import type { Effective } from "./effective";
import { partsOf, type Program } from "./programs";

const MAX_LABEL = 63;
const MAX_HOSTNAME = 253;

const KUBERNETES_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const KUBELET_NAMESPACES = /^([^/]*\.)?(kubelet|node)\.kubernetes\.io\//;
const KUBELET_LABELS = [
  ...["hostname", "os", "arch"].map((name) => `kubernetes.io/${name}`),
  ...["os", "arch", "instance-type"].map((name) => `beta.kubernetes.io/${name}`),
  ...["zone", "region"].flatMap((name) => [
    `topology.kubernetes.io/${name}`,
    `failure-domain.beta.kubernetes.io/${name}`,
  ]),
];

const isClosedToKubelets = (label: string) =>
  KUBERNETES_LABEL.test(label) && !KUBELET_NAMESPACES.test(label) && !KUBELET_LABELS.includes(label);

const LABEL_FIX = "use a label of your own domain or under node.kubernetes.io, or set this one with kubectl";
const LOST_UPDATE = "unless an admin has set it already, the node gets none of its labels, annotations and taints";

/** The name, labels and taints that a node gives itself in Kubernetes. */
export function checkNode(config: Effective): void {
  const { context, node, programs } = config;
  if (!programs.kubelet) return;
  checkLabelFlag(programs.kubelet);
  const registers = node.get("skipNodeRegistration").empty;
  checkName(config, programs.kubelet, registers);
  if (!context.isWorker || !registers) return;

  const machine = context.v1alpha1.get("machine");
  const document = context.first("KubeNodeConfig");
  for (const label of (document?.get("labels") ?? machine.get("nodeLabels")).entries) {
    if (label.unknown || !isClosedToKubelets(String(label.key))) continue;
    label.advise(`a worker may not set the label ${label.key} on itself: ${LOST_UPDATE}`, LABEL_FIX);
  }
  checkTaints(document?.get("taints") ?? machine.get("nodeTaints"), programs.kubelet, config);
}

function checkLabelFlag(kubelet: Program): void {
  const argument = kubelet.argument("node-labels");
  for (const part of partsOf(argument) ?? []) {
    const [label = "", value] = part.split(/\s*=\s*/);
    if (isClosedToKubelets(label)) {
      argument.error(`node-labels may not hold ${label}, so the kubelet does not start`, LABEL_FIX);
    } else if (!isQualifiedName(label) || !isLabelValue(value ?? "")) {
      argument.error("node-labels holds an invalid label, so the kubelet does not start", "write them as a=b,c=d");
    }
  }
}

function checkTaints(taints: Field, kubelet: Program, { talos }: Effective): void {
  if (!taints.filled) return;
  const [flag, listed] = [kubelet.argument("register-with-taints"), kubelet.config.get("registerWithTaints")];
  if (hasUnknown([flag.value, listed.value]) || (talos.registersWithTaints && flag.absent)) return;
  const registered = flag.absent
    ? listed.items.map((taint) => taint.get("key").text)
    : partsOf(flag)?.map((taint) => taint.split(/[=:]/)[0]);
  for (const taint of taints.entries) {
    if (taint.unknown || registered?.includes(String(taint.key))) continue;
    const fix = `add it to ${flag.absent ? "registerWithTaints in the kubelet's config" : "register-with-taints"}`;
    taint.advise(`a worker may not taint itself once it has registered: ${LOST_UPDATE}`, fix);
  }
}

/** As Talos makes a node's name from its hostname. */
const nodeName = (hostname: string) => hostname.replace(/[^\w.-]/g, "").replace(/^[_.-]+|[_.-]+$/g, "");

function checkName({ context, node }: Effective, kubelet: Program, registers: boolean): void {
  const document = context.first("HostnameConfig")?.get("hostname");
  const hostname = document?.filled ? document : context.v1alpha1.get("machine", "network", "hostname");
  const { text = "" } = hostname;
  const isIgnored = text.split(".")[0]!.length > MAX_LABEL || text.length > MAX_HOSTNAME;
  // Talos's own validation refuses the same in a document.
  if (isIgnored && hostname !== document) {
    hostname.advise(
      "Talos ignores a hostname this long, so the node runs under another name",
      `use at most ${MAX_LABEL} characters before the first dot, and ${MAX_HOSTNAME} in all`,
    );
  }

  const [override, useFqdn] = [kubelet.argument("hostname-override"), node.get("registerWithFQDN")];
  const tooLong = `the node's name is over ${MAX_LABEL} characters, so Kubernetes refuses its hostname label`;
  if (!registers) return;
  if ((override.text ?? "").length > MAX_LABEL) override.error(tooLong, "use a shorter name");
  if (override.absent && useFqdn.filled && !isIgnored && nodeName(text).length > MAX_LABEL) {
    hostname.error(tooLong, "use a shorter hostname, or turn registerWithFQDN off", useFqdn);
  }
}
