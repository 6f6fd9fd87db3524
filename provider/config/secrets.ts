import { isMapping, type Mapping } from "../core/value";
import { contractOf } from "./generate/contract";
import { formatPath, type Path, type ProblemFields } from "../core/problem";
import { isUnknown, UNKNOWN } from "../core/unknown";
import type { Version } from "../core/version";

/** A certificate and its private key, each as base64 of PEM. */
export interface EncodedKeyPair {
  readonly crt: string;
  readonly key: string;
}

/** A cluster's certificate authorities, tokens and keys, in the shape of `secrets.yaml`. */
export interface SecretsBundle {
  readonly cluster: { readonly id: string; readonly secret: string };
  readonly secrets: {
    readonly bootstraptoken: string;
    /** Made for contracts up to v1.2. */
    readonly aescbcencryptionsecret?: string;
    /** Made for contracts from v1.3. */
    readonly secretboxencryptionsecret?: string;
    /**
     * The `config` of an adopted KubeEtcdEncryptionConfig, as JSON, where the two keys above do not say it all: it has
     * other names, more keys or other providers. talosctl does not know this field.
     */
    readonly etcdencryptionconfig?: string;
  };
  readonly trustdinfo: { readonly token: string };
  readonly certs: {
    readonly etcd: EncodedKeyPair;
    readonly k8s: EncodedKeyPair;
    readonly k8saggregator: EncodedKeyPair;
    readonly k8sserviceaccount: { readonly key: string };
    readonly os: EncodedKeyPair;
  };
  /** Present from the first CA rotation on. talosctl does not know this section. */
  readonly rotation?: {
    /** Keys the masks and the digests. The first OS CA's key did that before. */
    readonly viewkey: string;
    readonly os?: OtherCas;
    readonly k8s?: OtherCas;
  };
}

/** The CAs that can be rotated, by their names in a bundle. */
export const ROTATABLE = ["os", "k8s"] as const;

export type Rotatable = (typeof ROTATABLE)[number];

/** The CAs of one kind beside the one that issues. */
export interface OtherCas {
  readonly accepted: readonly EncodedKeyPair[];
  /** The one among those that is to issue next. */
  readonly incoming?: Pick<EncodedKeyPair, "crt">;
  /** They are trusted no longer. */
  readonly retired: readonly EncodedKeyPair[];
  /** Made for a rotation that was given up. */
  readonly unused: readonly EncodedKeyPair[];
}

export const OTHER_CAS = ["accepted", "retired", "unused"] as const;

/** The bundle that a first preview renders with: the fields that this contract's bundle will have, all unknown. */
export function unknownSecrets(talosVersion: Version): SecretsBundle {
  const pair = { crt: UNKNOWN, key: UNKNOWN };
  return {
    cluster: { id: UNKNOWN, secret: UNKNOWN },
    secrets: { bootstraptoken: UNKNOWN, [encryptionSecretField(talosVersion)]: UNKNOWN },
    trustdinfo: { token: UNKNOWN },
    certs: { etcd: pair, k8s: pair, k8saggregator: pair, k8sserviceaccount: { key: UNKNOWN }, os: pair },
  };
}

/** The field of a new bundle that holds the key with which Kubernetes encrypts its Secrets. */
export function encryptionSecretField(talosVersion: Version) {
  return contractOf(talosVersion).secretbox ? "secretboxencryptionsecret" : "aescbcencryptionsecret";
}

const ENCRYPTION_SECRETS = ["secrets.aescbcencryptionsecret", "secrets.secretboxencryptionsecret"];

/** The paths of a bundle's fields. */
export const BUNDLE_FIELDS = [
  "cluster.id",
  "cluster.secret",
  "secrets.bootstraptoken",
  ...ENCRYPTION_SECRETS,
  "trustdinfo.token",
  ...["etcd", "k8s", "k8saggregator"].flatMap((name) => [`certs.${name}.crt`, `certs.${name}.key`]),
  "certs.k8sserviceaccount.key",
  "certs.os.crt",
  "certs.os.key",
].map((name) => ({ path: name.split("."), optional: ENCRYPTION_SECRETS.includes(name) }));

/** The fields that a bundle lacks, or that are not text. `base` is the path to the bundle. No value is quoted. */
export function bundleProblems(bundle: Mapping, base: Path = []): ProblemFields[] {
  const problems: ProblemFields[] = [];
  for (const { path, optional } of BUNDLE_FIELDS) {
    const value = fieldOf(bundle, path) ?? "";
    if (typeof value === "string" && (value !== "" || optional)) continue;
    problems.push({ path: formatPath([...base, ...path]), message: value === "" ? "is missing" : "must be a string" });
  }
  if (!BUNDLE_FIELDS.some(({ path, optional }) => optional && fieldOf(bundle, path))) {
    const message = "has neither secretboxencryptionsecret nor aescbcencryptionsecret";
    problems.push({ path: formatPath([...base, "secrets"]), message });
  }
  if (!fitsKeys(bundle)) {
    const message = "must be the JSON of an EncryptionConfiguration that has the bundle's encryption secrets";
    problems.push({ path: formatPath([...base, "secrets", "etcdencryptionconfig"]), message });
  }
  if (!hasWholeRotation(bundle)) {
    const message =
      "must have a viewkey, and for os or k8s the lists accepted, retired and unused, each of crt and key";
    problems.push({ path: formatPath([...base, "rotation"]), message });
  }
  return problems;
}

function hasWholeRotation({ rotation }: Mapping): boolean {
  if (rotation === undefined) return true;
  const isPair = (pair: unknown) => ["crt", "key"].every((key) => typeof fieldOf(pair, [key]) === "string");
  const isPairs = (list: unknown) => Array.isArray(list) && list.every(isPair);
  return (
    typeof fieldOf(rotation, ["viewkey"]) === "string" &&
    ROTATABLE.every(
      (which) => !fieldOf(rotation, [which]) || OTHER_CAS.every((list) => isPairs(fieldOf(rotation, [which, list]))),
    )
  );
}

function fitsKeys(bundle: Mapping): boolean {
  const text = fieldOf(bundle, ["secrets", "etcdencryptionconfig"]) ?? "";
  if (text === "" || isUnknown(text)) return true;
  const keys = ENCRYPTION_SECRETS.map((name) => fieldOf(bundle, name.split(".")) ?? "");
  try {
    return typeof text === "string" && isMapping(JSON.parse(text)) && keys.every((key) => text.includes(key as string));
  } catch {
    return false;
  }
}

/** A copy of a whole bundle, with its fields in their order and no others. */
export function copyBundle(bundle: unknown): SecretsBundle {
  const text = (...path: string[]) => fieldOf(bundle, path) as string;
  const pair = (name: string) => ({ crt: text("certs", name, "crt"), key: text("certs", name, "key") });
  const aescbcencryptionsecret = text("secrets", "aescbcencryptionsecret");
  const secretboxencryptionsecret = text("secrets", "secretboxencryptionsecret");
  const etcdencryptionconfig = text("secrets", "etcdencryptionconfig");
  const rotation = fieldOf(bundle, ["rotation"]);
  return {
    cluster: { id: text("cluster", "id"), secret: text("cluster", "secret") },
    secrets: {
      bootstraptoken: text("secrets", "bootstraptoken"),
      ...(aescbcencryptionsecret && { aescbcencryptionsecret }),
      ...(secretboxencryptionsecret && { secretboxencryptionsecret }),
      ...(etcdencryptionconfig && etcdencryptionconfig !== UNKNOWN && { etcdencryptionconfig }),
    },
    trustdinfo: { token: text("trustdinfo", "token") },
    certs: {
      etcd: pair("etcd"),
      k8s: pair("k8s"),
      k8saggregator: pair("k8saggregator"),
      k8sserviceaccount: { key: text("certs", "k8sserviceaccount", "key") },
      os: pair("os"),
    },
    ...(isMapping(rotation) && { rotation: rotation as unknown as SecretsBundle["rotation"] }),
  };
}

/** Each field of an unknown section is unknown. */
export function fieldOf(bundle: unknown, path: readonly string[]): unknown {
  let value = bundle;
  for (const key of path) {
    if (!isMapping(value)) return isUnknown(value) ? value : undefined;
    value = value[key];
  }
  return value;
}
