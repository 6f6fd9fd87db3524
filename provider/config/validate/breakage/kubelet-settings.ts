import { parseDuration } from "../../../core/duration";
import { memoize } from "../../../core/memoize";
import { hasUnknown } from "../../../core/unknown";
import { getOwn, isList, isMapping } from "../../../core/value";
import type { Field } from "../field";
import { parseBool, partsOf, type Program, valuesOf } from "./programs";
import { type Release, Table } from "./table";
import { KUBELET_CONFIGURATION } from "./tables/schemas";

export const KUBELET_SCHEMA = new Table(KUBELET_CONFIGURATION);

/** The flags whose name is not their field's in kebab case. */
const FLAGS: Readonly<Record<string, string>> = {
  imageGCHighThresholdPercent: "image-gc-high-threshold",
  imageGCLowThresholdPercent: "image-gc-low-threshold",
  imageMinimumGCAge: "minimum-image-ttl-duration",
  eventRecordQPS: "event-qps",
  kubeAPIQPS: "kube-api-qps",
  registryPullQPS: "registry-qps",
  reservedSystemCPUs: "reserved-cpus",
  cpuCFSQuotaPeriod: "cpu-cfs-quota-period",
  "logging.format": "logging-format",
};

const placesOf = memoize((name) => {
  const [first = "", ...rest] = name.split(".");
  const kebab = name.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "-").toLowerCase();
  return { flag: getOwn(FLAGS, name) ?? kebab, first, rest, inSchema: `KubeletConfiguration.${first}` };
});

/** A setting's value, and where it stands. The value is undefined while it is unknown, or if it has the wrong type. */
export interface Setting<T> {
  readonly field: Field;
  readonly value: T | undefined;
}

/** What the kubelet runs with: a flag overrides the config, and the config overrides the default. */
export class KubeletSettings {
  constructor(
    readonly kubelet: Program,
    private readonly schema: Release,
  ) {}

  /** `name` is a path in KubeletConfiguration. Absent where the kubelet's release has no such field, and ignores it. */
  field(name: string): Field {
    const { flag, first, rest, inSchema } = placesOf(name);
    const argument = this.kubelet.argument(flag);
    return argument.absent && this.schema.names.has(inSchema) ? this.kubelet.config.get(first, ...rest) : argument;
  }

  number(name: string, fallback?: number): Setting<number> {
    return this.read(name, fallback, (text) => (text && !Number.isNaN(Number(text)) ? Number(text) : undefined));
  }

  seconds(name: string, fallback?: number): Setting<number> {
    return this.read(name, fallback, (text) => {
      const nanoseconds = parseDuration(text);
      return nanoseconds === undefined ? undefined : Number(nanoseconds) / 1e9;
    });
  }

  bool(name: string, fallback: boolean): Setting<boolean> {
    return this.read(name, fallback, parseBool);
  }

  text(name: string): Setting<string> {
    return this.read(name, "", (text) => text);
  }

  list(name: string): Setting<string[]> {
    const field = this.field(name);
    return { field, value: partsOf(field) };
  }

  /** A map, which a flag writes as `key=value,…` or `key<value,…`. */
  map(name: string): Setting<Map<string, string>> {
    const field = this.field(name);
    if (field.absent) return { field, value: new Map() };
    if (hasUnknown(field.value)) return { field, value: undefined };
    const pairs = isMapping(field.value)
      ? field.entries.map((entry) => [String(entry.key), entry.text ?? ""])
      : partsOf(field)?.map((part) => part.split(/\s*[=<]\s*/));
    return { field, value: pairs && new Map(pairs.map(([key = "", value = ""]) => [key, value])) };
  }

  /** `others` cause the fault together with `field`. */
  refuse(field: Field, fault: string, fix: string, ...others: Field[]): void {
    field[this.schema.isCertain ? "error" : "advise"](`${fault}, so the kubelet does not start`, fix, ...others);
  }

  private read<T>(name: string, fallback: T | undefined, parse: (text: string) => T | undefined): Setting<T> {
    const field = this.field(name);
    if (field.absent) return { field, value: fallback };
    const last = isList(field.value) ? valuesOf(field).at(-1) : field;
    const text = typeof last?.value === "boolean" ? String(last.value) : last?.text;
    return { field, value: text === undefined ? undefined : parse(text) };
  }
}
