// From an inventory to the config of every node and pool. It needs no machine's address. One bad node stops all.
import { isPool, type NodePlan, planNodes, renderEach } from "../../provider/inventory";
import { secretIdsOf } from "../../provider/inventory/schematic";
import { alsoHiding, type Given } from "../dynamic/arguments";
import { type Configuration, configure } from "../dynamic/configuration";
import { checkApplicable } from "../dynamic/machine";

export interface RenderedNode {
  readonly plan: NodePlan;
  readonly configuration: Configuration;
}

export interface Rendering {
  readonly given: Given;
  readonly nodes: ReadonlyMap<string, RenderedNode>;
  /** By their `poolId`. */
  readonly pools: ReadonlyMap<string, RenderedNode>;
  readonly warnings: readonly string[];
}

/** `otherKeys` are the arguments that are no part of the inventory. */
export function renderInventory(args: Given, otherKeys: readonly string[]): Rendering {
  const inventory = planNodes(args.values, { otherKeys });
  const schematics = [...inventory.nodes, ...inventory.pools].flatMap(({ schematic }) => schematic ?? []);
  const given = alsoHiding(args, secretIdsOf(schematics, args.secrecy));
  const [nodes, pools] = [new Map<string, RenderedNode>(), new Map<string, RenderedNode>()];
  const warnings = renderEach([...inventory.nodes, ...inventory.pools], (plan) => {
    const configuration = configure(plan.options, given);
    checkApplicable(configuration, given);
    (isPool(plan.name) ? pools : nodes).set(plan.name, { plan, configuration });
    return configuration;
  });
  const scrubbed = [...inventory.warnings, ...warnings].map((problem) => String(given.secrecy.scrubProblem(problem)));
  return { given, nodes, pools, warnings: scrubbed };
}

/** The config of a node, by its name, or of a pool, by its id. */
export function configurationOf({ nodes, pools }: Rendering, id: string): Configuration {
  return (nodes.get(id) ?? pools.get(id))!.configuration;
}
