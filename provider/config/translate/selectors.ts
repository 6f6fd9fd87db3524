import type { Mapping } from "../../core/value";
import { parseByteCount } from "../model/formats";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { textOf } from "./values";

/** A CEL literal for any text. JSON's escapes are a subset of CEL's. */
export const celString = (text: string): string => JSON.stringify(text);

const glob = (pattern: string, field: string) => `glob(${celString(pattern)}, ${field})`;

/** Selects the disk with this device path, or with this link under `/dev/disk/`. */
export function diskMatch(path: string): string {
  return path.startsWith("/dev/disk/") ? `${celString(path)} in disk.symlinks` : `disk.dev_path == ${celString(path)}`;
}

/** The inverse of `diskMatch`. Undefined for any other expression. */
export function diskOfMatch(match: string): string | undefined {
  const literal = /^(?:disk\.dev_path == )?("[^"\\]*")(?: in disk\.symlinks)?$/.exec(match)?.[1];
  return literal === undefined || literal === match ? undefined : literal.slice(1, -1);
}

const DISK_PATTERNS = {
  uuid: "uuid",
  wwid: "wwid",
  model: "model",
  serial: "serial",
  modalias: "modalias",
  busPath: "bus_path",
};

const DISK_TYPES = new Map([
  ["nvme", 'disk.transport == "nvme"'],
  ["sd", 'disk.transport == "mmc"'],
  ["hdd", "disk.rotational"],
  ["ssd", "!disk.rotational"],
]);

/** Selects what `machine.install.diskSelector` does. Undefined if Talos would refuse the selector. */
export function diskSelectorMatch(selector: Mapping): string | undefined {
  const [size, type] = [textOf(selector.size), textOf(selector.type)];
  if (isUnknown(size) || isUnknown(type)) return UNKNOWN;
  const terms = [
    ...(size ? [sizeTerm(size)] : []),
    ...Object.entries(DISK_PATTERNS)
      .filter(([key]) => selector[key])
      .map(([key, field]) => glob(textOf(selector[key]), `disk.${field}`)),
    // Talos adds these three, so that it never picks a device-mapper node or the installation medium.
    'disk.transport != ""',
    ...(type ? [DISK_TYPES.get(type)] : []),
    "!disk.readonly",
    "!disk.cdrom",
  ];
  return selector.name || terms.includes(undefined) ? undefined : terms.join(" && ");
}

/** The CEL for a condition such as `>= 100GB`. */
export function sizeTerm(condition: string): string | undefined {
  const [, operator = "==", size = ""] = /^(>=|<=|>|<|==)?(.*)$/.exec(condition.trim()) ?? [];
  const bytes = parseByteCount(size.trim());
  return bytes === undefined ? undefined : `disk.size ${operator} ${bytes}u`;
}

const LINK_FIELDS = {
  driver: "link.driver",
  pciID: "link.pciid",
  busPath: "link.bus_path",
  hardwareAddr: "mac(link.hardware_addr)",
  permanentAddr: "mac(link.permanent_addr)",
};

/** Selects what a `deviceSelector` does, among the physical links: an alias is never given to any other. */
export function linkMatch(selector: Mapping): string {
  const terms = Object.entries(LINK_FIELDS).flatMap(([key, field]) => {
    const pattern = textOf(selector[key]);
    if (!pattern) return [];
    return pattern.includes("*") || isUnknown(pattern) ? glob(pattern, field) : `${field} == ${celString(pattern)}`;
  });
  return terms.join(" && ") || "true";
}

/** Whether no link can match both expressions, since they ask for different values of one field. */
export function excludeEachOther(a: string, b: string): boolean {
  const equalities = (match: string) =>
    /\|\||\?/.test(match) ? [] : match.split(" && ").map((term) => /^([\w.()]+) == "([^"]*)"$/.exec(term) ?? []);
  return equalities(a).some(([, field, value]) =>
    equalities(b).some((other) => field !== undefined && other[1] === field && other[2] !== value),
  );
}
