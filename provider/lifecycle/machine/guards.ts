// Configs that must not reach the machine that was found.
import { type Config, findDocument } from "../../config/document";
import { valueAt } from "../../core/value";
import { label, type Peer } from "../access";
import type { Identity, MachineInputs } from "./state";

const typeOf = (config: Config) => valueAt(config[0], ["machine", "type"]);

export function refuseOtherRole(machine: MachineInputs, active: Config): void {
  if (machine.controlPlane || (typeOf(active) !== "controlplane" && typeOf(active) !== "init")) return;
  throw new Error(
    `${label(machine)} is a control plane, and the program gives it a worker's config. It was left alone`,
  );
}

/** For a blank machine in a cluster that has its etcd. */
export function refuseSecondEtcd(machine: Peer, config: Config): void {
  if (typeOf(config) !== "init") return;
  throw new Error(
    `${label(machine)} is blank and of type init, so it would start a second etcd. Fix: make its type controlplane`,
  );
}

/** To join, Talos first removes the member with its own hostname, which etcd refuses for the last one. */
export function refuseNamesake(machine: Peer, config: Config, last: Identity): void {
  const hostname =
    findDocument(config, "HostnameConfig")?.hostname ?? valueAt(config[0], ["machine", "network", "hostname"]);
  if (typeof hostname !== "string" || hostname.split(".")[0] !== last.hostname) return;
  throw new Error(
    `${label(machine)} replaces the only etcd member, and cannot join under the same hostname. Fix: give it another`,
  );
}
