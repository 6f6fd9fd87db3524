// One owner's machine config, in the order in which the bootstrap provider builds it.
import { isIPv6 } from "node:net";
import { type Config, documentKind, findDocument, V1ALPHA1 } from "../config/document";
import { isList, valueAt } from "../core/value";
import { contractOf } from "../config/generate/contract";
import { hostnamePatch } from "../config/generate/hostname";
import type { RenderOptions } from "../config/options";
import type { Patch } from "../config/patch/input";
import type { Path } from "../core/problem";
import type { SecretInput } from "../config/redact";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { NEWEST_TALOS, tryParseVersion } from "../core/version";
import { isPlainObject } from "../config/yaml";
import type { OwnerPlan } from "./plan";
import type { ClusterApiCluster, TalosConfigSpec } from "./types";

type Options = Omit<RenderOptions, "secrets">;

/** `pinned` is the contract of a spec that names none. */
export function renderOptionsOf(owner: OwnerPlan, cluster: ClusterApiCluster, pinned: string): Options {
  const { spec } = owner;
  const talosVersion = spec.talosVersion ?? pinned;
  const contract = contractOf(tryParseVersion(talosVersion) ?? NEWEST_TALOS);
  const patches = patchesOf(spec);
  const common = {
    talosVersion,
    osVersion: owner.osVersion ?? cluster.osVersion,
    mode: owner.mode ?? cluster.mode ?? "cloud",
    strict: owner.strict ?? cluster.strict,
    validate: owner.validate ?? cluster.validate,
    allowUnknownVersion: owner.allowUnknownVersion ?? cluster.allowUnknownVersion,
    patches,
  };
  const translate = owner.translate ?? cluster.translate;
  if (isUnknown(spec.generateType)) return { ...common, data: UNKNOWN };
  if (spec.generateType === "none") return { ...common, translate, data: spec.data };

  // The old form of a hostname gives way to the user's patches, and the new one wins over them.
  const hostname = hostnameOf(owner);
  const last = hostname && contract.networkDocuments ? [hostnamePatch(hostname, [], contract)] : [];
  return {
    ...common,
    ...clusterOptions(cluster),
    // Patches that were written for the bootstrap provider cannot know the documents of later contracts.
    translate: translate ?? contract.kubernetesDocuments,
    machineType: spec.generateType === "join" ? "worker" : spec.generateType,
    kubernetesVersion: owner.version?.replace(/^v|\+.*/g, ""),
    installDisk: "",
    installImage: "",
    hostname: contract.networkDocuments ? undefined : hostname,
    patches: [...patches, ...last],
  };
}

/** A field of an unknown object is unknown. */
function field<T extends object, Key extends keyof T>(object: T | undefined, key: Key): T[Key] | undefined {
  return isUnknown(object) ? (UNKNOWN as T[Key]) : object?.[key];
}

export function clusterEndpointOf({ controlPlaneEndpoint: endpoint }: ClusterApiCluster): string {
  const host = field(endpoint, "host")!;
  return `https://${isIPv6(host) ? `[${host}]` : host}:${field(endpoint, "port")}`;
}

function clusterOptions(cluster: ClusterApiCluster) {
  const { clusterName, clusterNetwork: network } = cluster;
  const subnets = (key: "pods" | "services") => {
    const blocks = field(field(network, key), "cidrBlocks");
    return blocks?.length ? blocks : undefined;
  };
  return {
    clusterName,
    clusterEndpoint: clusterEndpointOf(cluster),
    dnsDomain: field(network, "serviceDomain") || undefined,
    podSubnets: subnets("pods"),
    serviceSubnets: subnets("services"),
  };
}

function patchesOf({ configPatches = [], strategicPatches = [] }: TalosConfigSpec): Patch[] {
  const named = (patch: Patch, index: number): Patch => {
    const name = `strategicPatches[${index}]`;
    return isPlainObject(patch) && Object.hasOwn(patch, "patch") ? { name, ...patch } : { name, patch };
  };
  return [
    ...(configPatches.length > 0 ? [{ name: "configPatches", format: "json6902", patch: configPatches }] : []),
    ...(isUnknown(strategicPatches) ? [UNKNOWN] : strategicPatches.map(named)),
  ];
}

function hostnameOf({ section, name, spec, infrastructureRef }: OwnerPlan): string | undefined {
  const source = field(spec.hostname, "source");
  if (section !== "machines" || !source) return undefined;
  if (isUnknown(source)) return UNKNOWN;
  return source === "MachineName" ? name : field(infrastructureRef, "name");
}

/** Equinix Metal hands user data on only if its first line names an interpreter. */
export function userDataOf({ infrastructureRef }: OwnerPlan, text: string): string {
  const kind = field(infrastructureRef, "kind") ?? "";
  if (isUnknown(kind)) return UNKNOWN;
  return /^PacketMachine(Pool|Template)?$/.test(kind) ? `#!talos\n${text}` : text;
}

/** What will not work as the user expects. `config` is the rendered one. */
export function* surprisesOf({ section, spec }: OwnerPlan, config: Config, pinned: string): Generator<string> {
  if (isUnknown(spec.generateType)) return;
  const isOwn = spec.generateType === "none";
  if (!isOwn && !spec.talosVersion) {
    const version = isUnknown(pinned) ? "the contract of its first `up`" : pinned;
    yield `talosVersion is not set, so it is pinned to ${version}. Fix: set it to the Talos release of the machine's image`;
  }
  if (!isOwn && spec.data) yield 'data has no effect, since generateType is not "none"';
  if (spec.hostname?.source && isOwn) yield 'hostname.source has no effect with generateType "none"';
  if (section === "machines") return;
  if (spec.hostname?.source && !isOwn) {
    yield "hostname.source has no effect, since all replicas share one config. They take their names from the platform or from DHCP";
  }
  for (const fixed of fixedIdentity(config)) yield `the config has ${fixed}, which all replicas will share`;
}

function* fixedIdentity(config: Config): Generator<string> {
  const network = valueAt(findDocument(config, V1ALPHA1), ["machine", "network"]);
  if (valueAt(network, ["hostname"]) || valueAt(findDocument(config, "HostnameConfig"), ["hostname"])) {
    yield "a fixed hostname";
  }
  const interfaces = valueAt(network, ["interfaces"]);
  const documents = config.filter((document) => /^(Link|Bond|Bridge|VLAN)Config$/.test(documentKind(document)));
  const links = [...(isList(interfaces) ? interfaces : []), ...documents];
  if (links.some((link) => valueAt(link, ["addresses", 0]) ?? valueAt(link, ["cidr"]))) yield "a fixed address";
}

/**
 * The secrets among the arguments, at the paths that they have among render options. Masking tells a patch's text
 * from any other by its path. A config that is secret as a whole makes all that its patches and its data set secret.
 */
export function asRenderSecrets(
  secrets: readonly SecretInput[],
  owners: ReadonlyMap<string, OwnerPlan>,
): SecretInput[] {
  return secrets.flatMap((secret) => {
    const [, name, key, ...inside] = secret.path;
    const spec = key === "config" ? owners.get(name as string)?.spec : undefined;
    if (!spec) return [secret];
    const at = inside.findIndex((step) => RENDER_PATHS.has(step));
    if (at >= 0) return [{ path: [...RENDER_PATHS.get(inside[at])!, ...inside.slice(at + 1)], value: secret.value }];
    if (inside.some((step) => ["generateType", "talosVersion", "hostname"].includes(step as string))) return [];
    return [...RENDER_PATHS].map(([key, path]) => ({ path, value: spec[key as keyof TalosConfigSpec] }));
  });
}

const RENDER_PATHS = new Map<unknown, Path>([
  ["data", ["data"]],
  ["configPatches", ["patches", 0]],
  ["strategicPatches", ["patches"]],
]);
