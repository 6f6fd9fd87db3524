export { listNodes, listPools } from "./check";
export { renderEach } from "./each-node";
export { isPool, poolId } from "./pools";
export { planNodes, type PlanOptions } from "./plan";
export { planSchematic } from "./schematic-check";
export type { ClusterSettings, MachineSettings } from "./section-types";
export { INVENTORY_KEYS } from "./shapes";
export type {
  Inventory,
  InventoryNode,
  InventoryPlan,
  Layer,
  NodePlan,
  Pool,
  Schematic,
  SchematicOptions,
} from "./types";
