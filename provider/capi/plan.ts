// Checks what a program says about a Cluster and the owners of its bootstrap data.
import { isMapping } from "../core/value";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../core/problem";
import { anything, conform, flag, integer, listOf, mapOf, object, oneOf, text, textThat } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { formatVersion, NEWEST_TALOS, tryParseVersion } from "../core/version";
import { isPlainObject } from "../config/yaml";
import { readSpec } from "./spec";
import type { ClusterApiCluster, ClusterApiMachine, MachineGroup, TalosConfigSpec } from "./types";

export const SECTIONS = ["machines", "machineDeployments", "machinePools"] as const;
export type Section = (typeof SECTIONS)[number];

export interface OwnerName {
  readonly section: Section;
  readonly name: string;
}

export interface OwnerPlan extends OwnerName, Omit<ClusterApiMachine & MachineGroup, "config" | "addresses"> {
  readonly spec: TalosConfigSpec;
}

export interface BootstrapPlan {
  readonly cluster: ClusterApiCluster;
  readonly owners: ReadonlyMap<string, OwnerPlan>;
  /** Whether the cluster's secrets are in use. They are not if every config is the user's own. */
  readonly generates: boolean;
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const OBJECT_NAME = new RegExp(`^${LABEL}(\\.${LABEL})*$`);
const isName = (name: string, limit: number) => name.length <= limit && OBJECT_NAME.test(name);
const nameOf = (limit: number) => `a Kubernetes name of up to ${limit} lower-case letters, digits, "-" and "."`;
/** A Secret's name may have 253 characters, which leaves this many beside a hash and the suffix. */
const LONGEST_OWNER = 227;

const OPTIONS = {
  osVersion: { type: "string", verbatim: true },
  mode: oneOf("metal", "cloud", "container"),
  strict: flag,
  validate: flag,
  translate: flag,
  allowUnknownVersion: flag,
} as const;
const OWNER = {
  ...OPTIONS,
  config: anything,
  version: textThat((version) => tryParseVersion(version)?.patch !== undefined, 'a full version such as "v1.34.1"'),
  infrastructureRef: object({ apiVersion: text, apiGroup: text, kind: text, name: text, namespace: text, uid: text }),
};
const GROUPS = mapOf(object({ ...OWNER, rollOnChange: flag }, "config"));
const RANGES = object({ cidrBlocks: listOf(text) });
const ARGUMENTS = object(
  {
    ...OPTIONS,
    clusterName: textThat((name) => isName(name, 63), nameOf(63)),
    namespace: textThat((name) => isName(name, 63) && !name.includes("."), "a namespace's name"),
    controlPlaneEndpoint: object({ host: text, port: integer(0, 65535) }, "host", "port"),
    clusterNetwork: object({ serviceDomain: text, pods: RANGES, services: RANGES, apiServerPort: integer(1, 65535) }),
    machines: mapOf(object({ ...OWNER, addresses: anything }, "config")),
    machineDeployments: GROUPS,
    machinePools: GROUPS,
    secrets: anything,
    existing: anything,
    retainSecrets: flag,
  },
  "clusterName",
);

/** The names decide which resources there are, so they are read before any Output is. */
export function listOwners(args: Partial<Record<Section, unknown>>): OwnerName[] {
  if (!isPlainObject(args)) throw new ConfigError([{ message: "the arguments must be an object" }]);
  const problems: ProblemFields[] = [];
  const owners = new Map<string, OwnerName>();
  for (const section of SECTIONS) {
    const entries = args[section] ?? {};
    if (!isPlainObject(entries) || Object.values(entries).some((owner) => !isPlainObject(owner))) {
      problems.push({ path: section, message: "must map names to objects", fix: "put any Outputs in their fields" });
      continue;
    }
    for (const name of Object.keys(entries)) {
      const [path, other] = [formatPath([section, name]), owners.get(name)];
      if (!isName(name, LONGEST_OWNER)) problems.push({ path, message: `is not ${nameOf(LONGEST_OWNER)}` });
      if (other) problems.push({ path, message: `is also in ${other.section}, and their Secrets would have one name` });
      owners.set(name, { section, name });
    }
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return [...owners.values()];
}

/** Throws a `ConfigError` with all that is wrong, short of what only rendering finds. */
export function planBootstrap(values: Readonly<Record<string, unknown>>): BootstrapPlan {
  const problems: ProblemFields[] = [];
  const report = (path: Path, message: string, fix?: string) => problems.push({ path: formatPath(path), message, fix });
  const cluster = conform(values, ARGUMENTS, [], { report }) as unknown as ClusterApiCluster &
    Partial<Record<Section, Record<string, ClusterApiMachine & MachineGroup>>>;
  const owners = new Map<string, OwnerPlan>();
  for (const { section, name } of listOwners(values)) {
    const { config, ...fields } = cluster[section]![name]!;
    if (config === undefined || config === null) continue;
    try {
      owners.set(name, { ...fields, section, name, spec: readSpec(config, [section, name, "config"], name) });
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
    }
  }
  // A value that was refused above must not be called missing too.
  const require = (path: Path, value: unknown, why: string) => {
    const isReported = problems.some((problem) => problem.path === formatPath(path));
    if (!value && !isReported) report(path, `is required ${why}`);
  };
  for (const { section, name, spec, version, infrastructureRef: reference } of owners.values()) {
    if (!isGenerated(spec)) continue;
    require(["controlPlaneEndpoint"], cluster.controlPlaneEndpoint, "to generate a config");
    require([section, name, "version"], version, "to generate a config, so that no update of this package changes it");
    if (section === "machines" && spec.hostname?.source === "InfrastructureName" && isMapping(reference ?? {})) {
      require([section, name, "infrastructureRef", "name"], reference?.name, "for the hostname");
    }
  }
  if (problems.length > 0) throw new ConfigError(problems);
  const generates = owners.size === 0 || [...owners.values()].some(({ spec }) => spec.generateType !== "none");
  return { cluster, owners, generates };
}

const isGenerated = ({ generateType }: TalosConfigSpec) => generateType !== "none" && !isUnknown(generateType);

/**
 * The contract for a new cluster's secrets, which stores it for every spec that names none. A cluster's own versions
 * come before this package's newest, which its machines may be too old for.
 */
export function firstContract({ cluster, owners }: BootstrapPlan): string {
  const all = [...owners.values()];
  const controlPlanes = all.filter(({ spec }) => ["controlplane", "init"].includes(spec.generateType));
  const versions = [
    ...[...controlPlanes, ...all].map(({ spec }) => spec.talosVersion),
    ...[cluster, ...all].map(({ osVersion }) => osVersion),
  ];
  const first = versions.find((version) => isUnknown(version) || tryParseVersion(version));
  const { major, minor } = tryParseVersion(first) ?? NEWEST_TALOS;
  return isUnknown(first) ? UNKNOWN : formatVersion({ major, minor });
}
