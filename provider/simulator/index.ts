export type { CallName } from "../clients/talos/wire";
export { SimulatedNode } from "./node";
export type {
  Cut,
  Delays,
  Faults,
  Hardware,
  MachineOptions,
  NodeAddress,
  NodeOptions,
  SimulatorOptions,
} from "./options";
export type { EventFilter, RecordedEvent, WaitOptions } from "./record";
export { Simulator, startSimulator } from "./simulator";
