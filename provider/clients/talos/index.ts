export { type Address, formatAddress, isLoopback, parseAddress, TALOS_API_PORT } from "../../config/api-address";
export { TalosClient } from "./client";
export type { CallOptions } from "./connection";
export { type Credentials, issueCredentials } from "./credentials";
export { isRefusal, type StatusName, TalosError, type TalosErrorKind, type Target } from "./error";
export type { MachineEvent } from "./events";
export { type Probe, probe, type ProbeOptions } from "./probe";
export type {
  AddressStatus,
  ControllerManagerConfig,
  MachineStatus,
  PlatformMetadata,
  Stage,
  SystemInformation,
} from "./resources";
export { parseFingerprint } from "./trust";
export type * from "./types";
