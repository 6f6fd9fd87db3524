import { type Config, findDocument, V1ALPHA1 } from "../document";
import { valueAt } from "../../core/value";
import type { NamedPatch } from "../patch/input";
import type { Contract } from "./contract";

/** Sets a hostname in the form that the config already has, or else in the contract's. Talos refuses a mix. */
export function hostnamePatch(hostname: string, config: Config, contract: Contract): NamedPatch {
  const machine = findDocument(config, V1ALPHA1)?.machine;
  const isClassic = valueAt(machine, ["network", "hostname"]) || valueAt(machine, ["features", "stableHostname"]);
  const patch =
    findDocument(config, "HostnameConfig") || (contract.networkDocuments && !isClassic)
      ? { apiVersion: "v1alpha1", kind: "HostnameConfig", auto: "off", hostname }
      : { machine: { network: { hostname } } };
  return { name: "hostname", patch };
}
