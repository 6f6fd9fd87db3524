import { ConfigError, formatPath, type Path, type ProblemFields } from "../core/problem";
import { conform, either, listOf, object, oneOf, text } from "../core/shape";
import { isUnknown } from "../core/unknown";
import type { MachineAddress } from "./types";

const TYPES = ["InternalIP", "ExternalIP", "Hostname", "InternalDNS", "ExternalDNS"];
const ADDRESSES = listOf(either(text, object({ type: oneOf(...TYPES), address: text }, "type", "address")));

/** The talosconfig's endpoints: the IPs of these Machines, each once and sorted. */
export function endpointsOf(machines: readonly { name: string; addresses: unknown }[]): string[] {
  const problems: ProblemFields[] = [];
  const report = (path: Path, message: string, fix?: string) => problems.push({ path: formatPath(path), message, fix });
  const endpoints = machines.flatMap(({ name, addresses }) => {
    const entries = conform(addresses, ADDRESSES, ["machines", name, "addresses"], { report }) ?? [];
    return ([entries].flat() as MachineAddress[]).flatMap((entry) => {
      if (typeof entry === "string") return entry;
      if (isUnknown(entry.type)) return entry.type;
      return entry.type === "InternalIP" || entry.type === "ExternalIP" ? entry.address : [];
    });
  });
  if (problems.length > 0) throw new ConfigError(problems);
  // A Machine that is still being provisioned may list an empty address.
  return [...new Set(endpoints)].filter(Boolean).sort();
}
