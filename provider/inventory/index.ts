export { listNodes } from "./check";
export { renderEach } from "./each-node";
export { planNodes, type PlanOptions } from "./plan";
export { planSchematic } from "./schematic-check";
export type { ClusterSettings, MachineSettings } from "./section-types";
export { INVENTORY_KEYS } from "./shapes";
export type { Inventory, InventoryNode, InventoryPlan, Layer, NodePlan, Schematic, SchematicOptions } from "./types";
