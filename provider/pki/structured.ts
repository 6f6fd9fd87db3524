// The layout in which the Terraform provider and pulumi-talos give secrets and client credentials.
import type { EncodedKeyPair, SecretsBundle } from "../config/secrets";
import { readYaml } from "../config/yaml";
import { ConfigError, type Path } from "../core/problem";
import { isList, isMapping, valueAt, type Mapping, type Value } from "../core/value";

/** A certificate and its private key, each as base64 of PEM. */
export interface StructuredKeyPair {
  readonly cert: string;
  readonly key: string;
}

/** A cluster's secrets, as pulumi-talos's `machineSecrets` has them. */
export interface MachineSecrets {
  readonly cluster: { readonly id: string; readonly secret: string };
  readonly secrets: {
    readonly bootstrapToken: string;
    readonly secretboxEncryptionSecret?: string;
    readonly aescbcEncryptionSecret?: string;
  };
  readonly trustdinfo: { readonly token: string };
  readonly certs: {
    readonly etcd: StructuredKeyPair;
    readonly k8s: StructuredKeyPair;
    readonly k8sAggregator: StructuredKeyPair;
    readonly k8sServiceaccount: { readonly key: string };
    readonly os: StructuredKeyPair;
  };
}

/** A client's credentials, each as base64 of PEM. */
export interface ClientConfiguration {
  readonly caCertificate: string;
  readonly clientCertificate: string;
  readonly clientKey: string;
}

export interface KubernetesClientConfiguration extends ClientConfiguration {
  /** The API server's URL. */
  readonly host: string;
}

export function toMachineSecrets({ cluster, secrets, trustdinfo, certs }: SecretsBundle): MachineSecrets {
  const pair = ({ crt, key }: EncodedKeyPair) => ({ cert: crt, key });
  return {
    cluster,
    secrets: {
      bootstrapToken: secrets.bootstraptoken,
      ...(secrets.secretboxencryptionsecret && { secretboxEncryptionSecret: secrets.secretboxencryptionsecret }),
      ...(secrets.aescbcencryptionsecret && { aescbcEncryptionSecret: secrets.aescbcencryptionsecret }),
    },
    trustdinfo,
    certs: {
      etcd: pair(certs.etcd),
      k8s: pair(certs.k8s),
      k8sAggregator: pair(certs.k8saggregator),
      k8sServiceaccount: certs.k8sserviceaccount,
      os: pair(certs.os),
    },
  };
}

const bundleKey = (key: string) => (key === "cert" ? "crt" : key.replaceAll("_", "").toLowerCase());

/**
 * The same data with the keys of `secrets.yaml`, whether it has those, Terraform's or pulumi-talos's. It may also be
 * the whole resource, or what `terraform output -json` prints for an output named `machine_secrets`.
 */
export function withBundleKeys(data: Mapping): Mapping {
  const rename = (value: Value, depth: number): Value =>
    isMapping(value) && depth > 0
      ? Object.fromEntries(Object.entries(value).map(([key, child]) => [bundleKey(key), rename(child, depth - 1)]))
      : value;
  const inner = data.machine_secrets ?? data.machineSecrets ?? data.value;
  return isMapping(inner) ? withBundleKeys(inner) : (rename(data, 3) as Mapping);
}

/** The credentials of a talosconfig's current context. */
export function toClientConfiguration(talosconfig: string): ClientConfiguration {
  const { textAt } = reader(talosconfig, "talosconfig");
  const field = (key: string) => textAt(["contexts", textAt(["context"]), key]);
  return { caCertificate: field("ca"), clientCertificate: field("crt"), clientKey: field("key") };
}

/** The server and the credentials of a kubeconfig's current context. */
export function toKubernetesClientConfiguration(kubeconfig: string): KubernetesClientConfiguration {
  const { textAt, data } = reader(kubeconfig, "kubeconfig");
  const named = (kind: string, name: string): Path => {
    const list = valueAt(data, [`${kind}s`]);
    return [`${kind}s`, isList(list) ? list.findIndex((item) => valueAt(item, ["name"]) === name) : 0, kind];
  };
  const context = named("context", textAt(["current-context"]));
  const field = (kind: string, key: string) => textAt([...named(kind, textAt([...context, kind])), key]);
  return {
    host: field("cluster", "server"),
    caCertificate: field("cluster", "certificate-authority-data"),
    clientCertificate: field("user", "client-certificate-data"),
    clientKey: field("user", "client-key-data"),
  };
}

function reader(text: string, name: string) {
  const data = readYaml(text, name)[0]?.data;
  const textAt = (path: Path): string => {
    const value = valueAt(data, path);
    if (typeof value === "string" && value !== "") return value;
    throw new ConfigError([{ source: { name }, message: `has no "${String(path.at(-1))}" for its current context` }]);
  };
  return { data, textAt };
}
