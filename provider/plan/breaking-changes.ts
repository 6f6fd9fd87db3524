// The differences between two configs that break a machine or a cluster that already runs.
import { fromBase64 } from "../config/base64";
import { type Config, documentId, findDocument, V1ALPHA1 } from "../config/document";
import { DEFAULTS } from "../config/generate/settings";
import { ENCRYPTION_KEY_NAMES } from "../config/generate/encryption";
import type { Rotatable } from "../config/secrets";
import type { Path } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { equalValues, isList, isMapping, type Value, valueAt } from "../core/value";
import type { GuardedChange, Objection } from "./allow-changes";
import { isOnLineage, type Rotating, skippedStages } from "./rotation-guard";
import type { Identity } from "./sight";

export interface Comparison {
  readonly before: Config;
  readonly after: Config;
  /** Both are views. A mask depends on its place and its encoding, so a key or a certificate that moves to another document cannot be compared. */
  readonly masked: boolean;
  /** What the machine is called now, if it was asked. */
  readonly identity?: Identity;
  /** Absent while no CA of the secrets has ever been rotated. */
  readonly rotating?: Rotating;
}

/** A value of a document from Talos 1.14, else the v1alpha1 field that the document replaces. */
function effective(config: Config, [kind, ...path]: readonly [string, ...Path], classic: Path): Value | undefined {
  return at(findDocument(config, kind), path) ?? at(findDocument(config, V1ALPHA1), classic);
}

/** All that is inside an unknown section is unknown. */
function at(root: Value | undefined, path: Path): Value | undefined {
  return path.reduce<Value | undefined>(
    (value, step) => (typeof value === "string" && hasUnknown(value) ? value : valueAt(value, [step])),
    root,
  );
}

const items = (value: Value | undefined) => (isList(value) ? value : []);

const differ = (a: Value | undefined, b: Value | undefined) => !hasUnknown([a, b]) && !equalValues(a, b);

export function breakingChanges(comparison: Comparison): Objection[] {
  return [
    ...changedNetwork(comparison),
    ...changedAuthorities(comparison),
    ...changedEncryptionKeys(comparison),
    ...changedNodeName(comparison),
    ...changedVolumeEncryption(comparison),
  ];
}

const NETWORK_SETTINGS = [
  ["podSubnets", "every Node and pod keeps its old addresses"],
  ["serviceSubnets", "every Service keeps its old address, the API's and the DNS server's too"],
  ["dnsDomain", "running pods and issued certificates keep the old one"],
] as const satisfies readonly (readonly [GuardedChange, string])[];

function changedNetwork({ before, after }: Comparison): Objection[] {
  const objections: Objection[] = NETWORK_SETTINGS.flatMap(([change, consequence]) => {
    const read = (config: Config) =>
      effective(config, ["KubeNetworkConfig", change], ["cluster", "network", change]) || DEFAULTS[change];
    return differ(read(before), read(after)) ? [{ change, message: `${change} changes, but ${consequence}` }] : [];
  });
  const endpoint = (config: Config) => {
    const url = effective(config, ["KubeClusterConfig", "endpoint"], ["cluster", "controlPlane", "endpoint"]);
    return typeof url === "string" && !hasUnknown(url) ? (URL.parse(url)?.href ?? url) : url;
  };
  if (differ(endpoint(before), endpoint(after))) {
    const message = "clusterEndpoint changes. It is the issuer of service account tokens, so all of them stop working";
    objections.push({ change: "clusterEndpoint", message });
  }
  return objections;
}

interface Authority {
  readonly name: string;
  /** Where a control plane has it from Talos 1.14, as PEM. */
  readonly document?: readonly [string, ...Path];
  /** Where v1alpha1 has it, as base64 of PEM. */
  readonly classic: Path;
  readonly rotatable?: Rotatable;
}

const AUTHORITIES: readonly Authority[] = [
  { name: "the Talos API's CA", classic: ["machine", "ca", "crt"], rotatable: "os" },
  { name: "etcd's CA", classic: ["cluster", "etcd", "ca", "crt"] },
  {
    name: "Kubernetes's CA",
    document: ["KubeAPIServerCAConfig", "issuingCA", "cert"],
    classic: ["cluster", "ca", "crt"],
    rotatable: "k8s",
  },
  {
    name: "the aggregator's CA",
    document: ["KubeAggregatorCAConfig", "issuingCA", "cert"],
    classic: ["cluster", "aggregatorCA", "crt"],
  },
  {
    name: "the service account key",
    document: ["KubeServiceAccountConfig", "issuer", "privateKey"],
    classic: ["cluster", "serviceAccount", "key"],
  },
];

function pemOf(config: Config, { document, classic }: Authority, masked: boolean): Value | undefined {
  const [kind = "", ...path] = document ?? [];
  const own = findDocument(config, kind);
  // A worker's document has no issuing CA, and lists the cluster's first among those that it accepts.
  const pem = at(own, path) ?? at(own, ["acceptedCAs", 0]);
  const value = pem ?? at(findDocument(config, V1ALPHA1), classic);
  if (typeof value !== "string" || value === "") return undefined;
  if (hasUnknown(value) || masked) return value;
  return (pem === undefined ? fromBase64(value) : value).replace(/-----[^-]*-----|\s/g, "");
}

const isMoved = ({ before, after }: Comparison, kind = "") =>
  (findDocument(before, kind) === undefined) !== (findDocument(after, kind) === undefined);

export function changedAuthorities(comparison: Comparison): Objection[] {
  const { before, after, masked, rotating } = comparison;
  const names = AUTHORITIES.filter((authority) => {
    const { rotatable } = authority;
    if (rotatable && [before, after].every((config) => isOnLineage(config, rotatable, rotating))) return false;
    if (masked && isMoved(comparison, authority.document?.[0])) return false;
    const [old, next] = [before, after].map((config) => pemOf(config, authority, masked));
    return old !== undefined && next !== undefined && differ(old, next);
  }).map(({ name }) => name);
  if (names.length === 0) return skippedStages(before, after, rotating);
  return [
    {
      change: "certificateAuthorities",
      message: `${names.join(", ")} would change, and what the cluster has issued would no longer be trusted`,
      otherwise:
        "if the ClusterSecrets was renamed or moved, give it its old name again. To rotate a CA, use rotateCAs",
    },
  ];
}

/** Each key as `cipher`, `name` and `secret`. Stored data names the cipher and the key that encrypted it. */
function encryptionKeysOf(config: Config): Value[] {
  const resources = at(findDocument(config, "KubeEtcdEncryptionConfig"), ["config", "resources"]);
  if (resources === undefined) {
    return Object.entries(ENCRYPTION_KEY_NAMES).flatMap(([cipher, name]) => {
      const secret = at(config[0], ["cluster", `${cipher}EncryptionSecret`]);
      return secret ? [[cipher, name, secret]] : [];
    });
  }
  if (!isList(resources)) return [resources];
  const providers = resources.flatMap((entry) => items(valueAt(entry, ["providers"]))).filter(isMapping);
  return providers.flatMap((provider) =>
    Object.entries(provider).flatMap(([cipher, settings]) =>
      items(valueAt(settings, ["keys"])).map((key) => [
        cipher,
        valueAt(key, ["name"]) ?? "",
        valueAt(key, ["secret"]) ?? "",
      ]),
    ),
  );
}

function changedEncryptionKeys(comparison: Comparison): Objection[] {
  const { before, after, masked } = comparison;
  if (masked && isMoved(comparison, "KubeEtcdEncryptionConfig")) return [];
  const kept = encryptionKeysOf(after);
  if (hasUnknown(kept) || encryptionKeysOf(before).every((key) => kept.some((each) => equalValues(key, each))))
    return [];
  const message =
    "a key that encrypts Kubernetes Secrets is changed, renamed or deleted, so the Secrets that it encrypted become unreadable";
  return [{ change: "encryptionKeys", message, otherwise: "keep the old key under its old name, after the new one" }];
}

/** The name that a config gives its Node. Undefined when DHCP, the platform or Talos chooses it. */
export function staticNodeName(config: Config): string | undefined {
  const hostname = effective(config, ["HostnameConfig", "hostname"], ["machine", "network", "hostname"]);
  if (typeof hostname !== "string" || hostname === "") return undefined;
  const whole = effective(config, ["KubeNodeConfig", "registerWithFQDN"], ["machine", "kubelet", "registerWithFQDN"]);
  return (whole === true ? hostname : hostname.split(".")[0]!).toLowerCase();
}

function changedNodeName({ before, after, identity }: Comparison): Objection[] {
  const [old, next] = [staticNodeName(before), staticNodeName(after)];
  if (!differ(old, next) || hasUnknown(after.map(documentId))) return [];
  // To write down the name that the machine already has changes nothing. Only the machine can tell that.
  if (old === undefined && (!identity || identity.nodename === next)) return [];
  const how = next === undefined ? "loses its static hostname" : "gets another name";
  const message = `the machine ${how}, so it would register as a new Node and leave its pods and local volumes on the old one`;
  return [{ change: "nodeName", message }];
}

const VOLUME_KINDS = ["UserVolumeConfig", "RawVolumeConfig", "SwapVolumeConfig", "VolumeConfig"];

/** By volume, its encryption or `null`. STATE and EPHEMERAL exist on every machine, whatever its config says. */
function volumesOf(config: Config): Map<string, Value> {
  const classic = (key: string) => at(config[0], ["machine", "systemDiskEncryption", key]) ?? null;
  const volumes = new Map([
    ["VolumeConfig/STATE", classic("state")],
    ["VolumeConfig/EPHEMERAL", classic("ephemeral")],
  ]);
  for (const document of config.filter(({ kind }) => VOLUME_KINDS.includes(kind as string))) {
    volumes.set(documentId(document), document.encryption ?? volumes.get(documentId(document)) ?? null);
  }
  return volumes;
}

/** Talos adds and removes keys, as long as one that it has opens the volume. It never encrypts or decrypts one. */
function staysUsable(old: Value, next: Value, canCompareKeys: boolean): boolean {
  if (old === null || next === null) return old === next;
  const keysOf = (encryption: Value) => items(valueAt(encryption, ["keys"]));
  const format = (encryption: Value) => (isMapping(encryption) ? { ...encryption, keys: null, options: null } : null);
  const keepsKey = keysOf(old).some((key) => keysOf(next).some((each) => equalValues(key, each)));
  return equalValues(format(old), format(next)) && (keepsKey || !canCompareKeys);
}

function changedVolumeEncryption(comparison: Comparison): Objection[] {
  const wanted = volumesOf(comparison.after);
  return [...volumesOf(comparison.before)].flatMap(([id, old]) => {
    const next = wanted.get(id);
    const canCompareKeys = !(comparison.masked && isMoved(comparison, id));
    if (next === undefined || hasUnknown([old, next]) || staysUsable(old, next, canCompareKeys)) return [];
    const message = `the encryption of the volume ${id.split("/")[1]} changes, and Talos cannot open the existing volume with it`;
    return [{ change: "volumeEncryption" as const, message }];
  });
}
