import { documentId, findDocument, V1ALPHA1, type Config } from "../../config/document";
import { withoutPrefix } from "../../config/recipes/addresses";
import type { SecretsBundle } from "../../config/secrets";
import { ConfigError, formatPath, type ProblemFields } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import { isList, valueAt, type Value } from "../../core/value";
import { renderEach } from "../each-node";
import { withReferencesShown, type Fleet } from "../fleet";
import { mapText, unhide } from "../references";
import type { Inventory, InventoryNode } from "../types";
import { KUBERNETES, TALOS } from "./node";

/**
 * A Kapitan target as an inventory that a `Cluster` takes. Each node's `data` is the config that `talos-fleet render`
 * writes for it, made once the cluster's secrets are known.
 */
export function kapitanInventory(fleet: Fleet, file: string): Inventory {
  const configs = new Map<string, Config>();
  withReferencesShown(() =>
    renderEach(fleet.nodes, (node) => {
      const { config, history } = node.render();
      const problems = config.flatMap((document) =>
        unresolved(document).map((path): ProblemFields => ({
          source: history.locate(documentId(document), path),
          path: formatPath(path),
          message: "is a reference that only Kapitan can resolve",
          fix: "write the value out, or for the cluster's secrets remove these fields and give the Cluster its `secrets`",
        })),
      );
      if (problems.length > 0) throw new ConfigError(problems);
      configs.set(node.name, config);
      return { config, warnings: [] };
    }),
  );

  const first = (id: string, ...path: string[]) =>
    [...configs.values()].map((config) => valueAt(findDocument(config, id), path)).find(isText);
  const clusterEndpoint = first("KubeClusterConfig", "endpoint");
  if (!fleet.clusterName || !clusterEndpoint) {
    const message = "a Cluster needs cluster.clusterName and cluster.controlPlane.endpoint";
    throw new ConfigError([{ source: { name: file }, message, fix: "set both in base" }]);
  }
  const kubelet = first("KubeletConfig", "image") ?? first(V1ALPHA1, "machine", "kubelet", "image") ?? "";
  const nodes = fleet.nodes.map((node): [string, InventoryNode] => {
    const config = configs.get(node.name)!;
    const data = (secrets?: SecretsBundle) => mapText(node.render(secrets).config, unhide);
    const type = valueAt(config[0], ["machine", "type"]);
    return [node.name, { type, node: addressIn(config), data } as unknown as InventoryNode];
  });
  return {
    clusterName: fleet.clusterName,
    clusterEndpoint,
    talosVersion: `v${TALOS.major}.${TALOS.minor}`,
    kubernetesVersion: /:v(\d+\.\d+\.\d+)/.exec(kubelet)?.[1] ?? KUBERNETES,
    nodes: Object.fromEntries(nodes),
  };
}

const isText = (value: Value | undefined): value is string => typeof value === "string" && value !== "";

function unresolved(document: Value) {
  const paths: (string | number)[][] = [];
  mapText(document, (text, path) => {
    if (isUnknown(text) && text.includes("?{")) paths.push([...path]);
    return text;
  });
  return paths;
}

/** The node's first static address. */
function addressIn(config: Config): string | undefined {
  const links = valueAt(config[0], ["machine", "network", "interfaces"]);
  const address = [
    ...(isList(links) ? links : []).map((link) => valueAt(link, ["addresses", 0])),
    ...config.map((document) => valueAt(document, ["addresses", 0, "address"])),
  ].find(isText);
  return address && withoutPrefix(address);
}
