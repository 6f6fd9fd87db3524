import { render } from "../../../provider/config/render";
import { planNodes } from "../../../provider/inventory";
import { documentsOf as listOf, secrets } from "../render/support";

export { problemsOf, secrets } from "../render/support";

export const KUBERNETES = { "v1.11": "1.34.1", "v1.12": "1.34.1", "v1.13": "1.35.0", "v1.14": "1.36.1" };
export const CONTRACTS = Object.keys(KUBERNETES);

export const cluster = (talosVersion = "v1.11") => ({
  clusterName: "lab",
  clusterEndpoint: "https://192.0.2.10:6443",
  talosVersion,
  kubernetesVersion: KUBERNETES[talosVersion] ?? "1.34.1",
});

/** A config's documents by `v1alpha1`, `Kind` or `Kind/name`. */
export function documentsOf(text) {
  const documents = listOf(text);
  return Object.fromEntries(documents.map((d) => [[d.kind ?? "v1alpha1", d.name].filter(Boolean).join("/"), d]));
}

/** Each node's render, with its `documents` and v1alpha1's `machine` and `cluster`. The contract defaults to v1.11. */
export function renderAll(inventory) {
  const { nodes } = planNodes({ ...cluster(inventory.talosVersion), ...inventory });
  return Object.fromEntries(
    nodes.map(({ name, options }) => {
      const rendered = render({ ...options, secrets });
      const documents = documentsOf(rendered.text);
      return [name, { ...rendered, documents, ...documents.v1alpha1 }];
    }),
  );
}
