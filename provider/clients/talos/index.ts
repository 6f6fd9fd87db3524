export { type Address, formatAddress, isLoopback, parseAddress, TALOS_API_PORT } from "../../config/api-address";
export { TalosClient } from "./client";
export type { CallOptions } from "./connection";
export { type Credentials, issueCredentials } from "./credentials";
export { isRefusal, mayRetryPull, type StatusName, TalosError, type TalosErrorKind, type Target } from "./error";
export { ETCD_DATABASE } from "./etcd";
export type { DiskSpec, LinkSpec, SecurityState, UnattendedInstallStatus, VolumeSpec } from "./hardware";
export type { MachineEvent } from "./events";
export { type Probe, probe, type ProbeOptions } from "./probe";
export type {
  AddressStatus,
  ClusterMember,
  ControllerManagerConfig,
  MachineStatus,
  PlatformMetadata,
  Stage,
  SystemInformation,
} from "./resources";
export { parseFingerprint } from "./trust";
export type * from "./types";
