import { memoize } from "../../../core/memoize";
import { hasUnknown } from "../../../core/unknown";
import { isLoopback } from "../../api-address";
import { parseUrl, splitHost } from "../../model/formats";
import type { Effective } from "./effective";
import { holds, isSameHost, rangeOf } from "./ranges";

/** What listens on every control plane already. */
const TAKEN_PORTS = new Map([
  [50000, "the Talos API"],
  [50001, "trustd"],
  [2379, "etcd"],
  [2380, "etcd"],
  [10250, "the kubelet"],
]);
const HTTPS_PORT = 443;

/** Undefined for a loopback endpoint, which is a tunnel or a proxy that may have any port. */
const parseEndpoint = memoize((text) => {
  const url = parseUrl(text);
  const { hostname = "", port = "" } = url ? splitHost(url) : {};
  const host = hostname.toLowerCase().replace(/\.$/, "");
  return !host || isLoopback(host) ? undefined : { scheme: url?.scheme, host, port };
});

/** A cluster endpoint that nodes cannot reach, or where no Kubernetes API listens. */
export function checkClusterEndpoint(config: Effective): void {
  const { endpoint, apiPort, network } = config;
  checkApiPort(config);
  const parts = endpoint.text ? parseEndpoint(endpoint.text) : undefined;
  if (!parts) return;

  const address = rangeOf(parts.host);
  const port = Number(parts.port || HTTPS_PORT);
  const own = network.links.flatMap((link) => [...link.addresses, ...link.vips]);
  const differs = !Number.isNaN(apiPort.port) && port !== apiPort.port;
  const fix = `use the port ${apiPort.port}, unless a load balancer listens there`;
  if (parts.scheme === "http") {
    endpoint.advise("the endpoint is plain HTTP, and the Kubernetes API speaks only HTTPS", "start it with https://");
  } else if (differs && parts.port === "") {
    const message = `the endpoint has no port, so nodes dial ${HTTPS_PORT}, while the API server listens on ${apiPort.port}`;
    endpoint.advise(message, `add :${apiPort.port}, or :${HTTPS_PORT} if a load balancer listens there`);
  } else if (differs && TAKEN_PORTS.has(port)) {
    endpoint.advise(`the endpoint has the port of ${TAKEN_PORTS.get(port)}, not that of the Kubernetes API`, fix);
  } else if (differs && address && own.some(({ range }) => isSameHost(range, address))) {
    endpoint.advise(`the endpoint is an address of this node, whose API server does not listen on ${port}`, fix);
  }

  const subnet = address && config.subnets.find(({ range }) => holds(range, address));
  if (subnet) {
    endpoint.advise(
      `the endpoint is in the ${subnet.use} subnet ${subnet.text}: if the nodes are too, neither etcd nor the kubelet starts`,
      `choose ${subnet.use}Subnets outside the nodes' network`,
      subnet.field,
    );
  }
  if (!address) checkName(parts.host, config);
}

function checkName(host: string, { context, clusterNetwork, endpoint }: Effective): void {
  const domain = clusterNetwork.get("dnsDomain");
  const suffix = domain.empty ? "cluster.local" : domain.text?.toLowerCase();
  if (!/^kubernetes\.default(\.svc)?$/.test(host) && !(suffix && `.${host}`.endsWith(`.${suffix}`))) return;
  const entries = context.v1alpha1.get("machine", "network", "extraHostEntries");
  const lists = [
    ...entries.items.map((it) => it.get("aliases")),
    ...context.all("StaticHostConfig").map((it) => it.get("hostnames")),
  ];
  const isListed = lists.some((list) => hasUnknown(list.value) || list.items.some((name) => name.is(host)));
  if (isListed || entries.unknown || !context.isComplete) return;
  endpoint.advise(
    "the endpoint's name is in the cluster's own DNS domain, which nodes do not ask and in which pods find only services",
    "use a name outside dnsDomain, or an address",
    domain,
  );
}

function checkApiPort({ context, apiPort: { field, port } }: Effective): void {
  if (!context.isControlPlane) return;
  const prism = context.first("KubePrismConfig") ?? context.v1alpha1.get("machine", "features", "kubePrism");
  const hasPrism = prism.parent === undefined || prism.get("enabled").filled;
  const owner = hasPrism && prism.get("port").number === port ? "KubePrism" : TAKEN_PORTS.get(port);
  if (!owner) return;
  const message = `the API server and ${owner} cannot both listen on the port ${port}`;
  field.error(message, "give each a port of its own", ...(owner === "KubePrism" ? [prism.get("port")] : []));
}
