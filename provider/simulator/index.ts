export type { CallName } from "../clients/talos/wire";
export type { InterceptedCall, Interceptor, Verdict } from "./intercept";
export { SimulatedNode } from "./node";
export type {
  Cut,
  Delays,
  Extension,
  Faults,
  Hardware,
  MachineOptions,
  NodeAddress,
  NodeDisk,
  NodeLink,
  NodeOptions,
  SimulatorOptions,
} from "./options";
export type { EventFilter, RecordedEvent, WaitOptions } from "./record";
export { Simulator, startSimulator } from "./simulator";
