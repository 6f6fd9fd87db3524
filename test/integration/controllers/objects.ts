export const UNINITIALIZED = {
  key: "node.cloudprovider.kubernetes.io/uninitialized",
  value: "true",
  effect: "NoSchedule",
};
export const NOT_READY = { key: "node.kubernetes.io/not-ready", effect: "NoExecute" };

/** A Node. `ip` is the kubelet's provided address, and `addresses` are objects or `Type address`. */
export function nodeOf(name, { ip, labels, taints, spec, addresses, ready } = {}) {
  const annotations = ip ? { "alpha.kubernetes.io/provided-node-ip": ip } : {};
  const toAddress = (each) => (each.type ? each : { type: each.split(" ")[0], address: each.split(" ")[1] });
  return {
    metadata: { name, labels, annotations },
    spec: { taints, ...spec },
    status: { addresses: addresses?.map(toAddress), conditions: ready ? [{ type: "Ready", status: "True" }] : [] },
  };
}
