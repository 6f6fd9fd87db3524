import type { Config } from "../config/document";
import type { Problem } from "../core/problem";
import { Claims } from "./claims";
import { Findings } from "./findings";
import { isPool } from "./pools";

/**
 * Renders each node with `render`, and checks the configs against each other. Throws the errors of all nodes
 * together, and otherwise returns their warnings.
 */
export function renderEach<Node extends { readonly name: string }>(
  nodes: readonly Node[],
  render: (node: Node) => { readonly config: Config; readonly warnings: readonly Problem[] },
): Problem[] {
  const findings = new Findings();
  const claims = new Claims(findings);
  for (const node of nodes) {
    const rendered = findings.attempt(node.name, () => render(node));
    if (rendered) claims[isPool(node.name) ? "pool" : "config"](node.name, rendered.config);
  }
  return findings.conclude();
}
