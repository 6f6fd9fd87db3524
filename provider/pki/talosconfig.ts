import { fromBase64, toBase64 } from "../config/base64";
import { ConfigError, formatPath, type ProblemFields } from "../core/problem";
import { nearest } from "../core/suggest";
import { emitYaml, type Node, nodeAt, readYaml, textAt } from "../config/yaml";
import { keyPairProblems, NO_CERTIFICATE, tryCertificate } from "./check-secrets";

/** One of a Cluster's nodes, as its talosconfig lists it. */
export interface ListedNode {
  readonly name: string;
  readonly type: string;
  readonly node: string;
  readonly endpoint?: string;
  readonly hostname?: string;
}

/** The key of that list in a context. talosctl ignores it, and drops it when it rewrites the file. */
const FLEET_KEY = "talosFleetNodes";

/** One context of a talosconfig. `ca`, `crt` and `key` are PEM, the key with Talos's label. */
export interface TalosContext {
  readonly name: string;
  readonly endpoints: readonly string[];
  readonly nodes?: readonly string[];
  readonly ca: string;
  readonly crt: string;
  readonly key: string;
  /** The cluster's name, where the file gives one. */
  readonly cluster?: string;
  /** Every node, for `talos-fleet status`. `nodes` cannot serve, since plain talosctl commands go to all of those. */
  readonly fleet?: readonly ListedNode[];
}

/** A talosconfig with this one context. */
export function formatTalosconfig({ name, endpoints, nodes, ca, crt, key, cluster, fleet }: TalosContext): string {
  const credentials = { ca: toBase64(ca), crt: toBase64(crt), key: toBase64(key) };
  const context = { endpoints, ...(nodes?.length ? { nodes } : {}), ...credentials, ...(cluster ? { cluster } : {}) };
  const listed = fleet?.map(({ name, type, node, endpoint, hostname }) => ({
    name,
    type,
    node,
    ...(endpoint ? { endpoint } : {}),
    ...(hostname ? { hostname } : {}),
  }));
  return emitYaml({ context: name, contexts: { [name]: { ...context, ...(listed ? { [FLEET_KEY]: listed } : {}) } } });
}

/** Reads the named context, or else the file's current one. It must have a client certificate. */
export function parseTalosconfig(text: string, options: { context?: string; sourceName?: string } = {}): TalosContext {
  const { name, context } = chooseContext(text, options.sourceName ?? "talosconfig", options.context);
  const [ca = "", crt = "", key = ""] = ["ca", "crt", "key"].map((field) => textAt(context, field));
  const path = formatPath(["contexts", name]);
  const problems: ProblemFields[] = [];
  if (!crt && !key) problems.push({ path, message: "has no client certificate, and no other login is supported" });
  else problems.push(...keyPairProblems({ crt, key }, path));
  if (!tryCertificate(ca)) problems.push({ path: `${path}.ca`, message: NO_CERTIFICATE });

  const addresses = (field: string) => {
    const list = nodeAt(context, [field]);
    if (!list || (list.kind === "scalar" && list.value === null)) return [];
    const texts = list.kind === "list" ? list.items.map((item) => (item.kind === "scalar" ? item.text : "")) : [""];
    if (texts.includes("")) problems.push({ path: `${path}.${field}`, message: "must be a list of addresses" });
    return texts;
  };
  // `target` is the older name of a single endpoint.
  const endpoints = [...addresses("endpoints"), textAt(context, "target") ?? ""].filter(Boolean);
  const nodes = addresses("nodes");
  const fleet = fleetIn(context);
  if (fleet?.some(({ name, type, node }) => !name || !node || !["init", "controlplane", "worker"].includes(type))) {
    const message = "must be a list of nodes, each with a name, a node, and the type controlplane, worker or init";
    problems.push({ path: `${path}.${FLEET_KEY}`, message });
  }
  if (problems.length > 0) throw new ConfigError(problems.map((problem) => ({ ...problem, source: context.source })));
  const cluster = textAt(context, "cluster");
  return {
    name,
    endpoints,
    nodes,
    ca: fromBase64(ca),
    crt: fromBase64(crt),
    key: fromBase64(key),
    cluster,
    ...(fleet && { fleet }),
  };
}

function fleetIn(context: Node): ListedNode[] | undefined {
  const list = nodeAt(context, [FLEET_KEY]);
  if (!list) return undefined;
  return (list.kind === "list" ? list.items : [list]).map((item) => {
    const [name = "", type = "worker", node = "", endpoint, hostname] = [
      "name",
      "type",
      "node",
      "endpoint",
      "hostname",
    ].map((field) => textAt(item, field));
    return { name, type, node, endpoint, hostname };
  });
}

function chooseContext(text: string, sourceName: string, wanted?: string): { name: string; context: Node } {
  const source = { name: sourceName };
  const root = readYaml(text, sourceName)[0]?.root;
  const contexts = root && nodeAt(root, ["contexts"]);
  if (!root || contexts?.kind !== "map" || contexts.entries.size === 0) {
    throw new ConfigError([{ source, message: "this is not a talosconfig, or it has no contexts" }]);
  }
  const name = wanted ?? textAt(root, "context") ?? "";
  const context = contexts.entries.get(name);
  if (context) return { name, context };
  const names = [...contexts.entries.keys()];
  const message = name ? `there is no context "${name}"` : "no context is chosen";
  throw new ConfigError([{ source, message, fix: `choose ${(name && nearest(name, names)) || names.join(" or ")}` }]);
}
