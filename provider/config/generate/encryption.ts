// How Kubernetes encrypts its Secrets. Each value in etcd names the cipher and the key that encrypted it.
import { ConfigError, type Path } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import { equalValues, isList, isMapping, type Mapping, type Value, valueAt } from "../../core/value";
import type { SecretsBundle } from "../secrets";

/** The names under which Talos has always filed the two keys. */
export const ENCRYPTION_KEY_NAMES = { aescbc: "key1", secretbox: "key2" } as const;

type Keys = Pick<SecretsBundle["secrets"], "aescbcencryptionsecret" | "secretboxencryptionsecret">;

const provider = (cipher: string, name: string, secret?: string): Mapping[] =>
  secret ? [{ [cipher]: { keys: [{ name, secret }] } }] : [];

const ownProviders = (keys: Keys) => [
  ...provider("secretbox", ENCRYPTION_KEY_NAMES.secretbox, keys.secretboxencryptionsecret),
  ...provider("aescbc", ENCRYPTION_KEY_NAMES.aescbc, keys.aescbcencryptionsecret),
];

const configWith = (providers: Mapping[]): Mapping => ({ resources: [{ providers, resources: ["secrets"] }] });

/** talosctl files an AES-CBC key under secretbox alone, which cannot read what the cluster wrote. Both read all. */
export function usualEncryptionConfig(keys: Keys): Mapping {
  const misfiled = provider("secretbox", ENCRYPTION_KEY_NAMES.aescbc, keys.aescbcencryptionsecret);
  return configWith([...ownProviders(keys), ...misfiled]);
}

/** The `config` of a KubeEtcdEncryptionConfig. */
export function encryptionConfig({ secrets }: SecretsBundle): Mapping {
  const own = secrets.etcdencryptionconfig;
  return own && !isUnknown(own) ? (JSON.parse(own) as Mapping) : usualEncryptionConfig(secrets);
}

export function itemsAt(value: Value | undefined, ...path: Path): readonly Value[] {
  const list = valueAt(value, path);
  return isList(list) ? list : [];
}

/** Each resource with each key, or other provider, that a config can read it with. */
function readers(config: Value): Value[] {
  return itemsAt(config, "resources").flatMap((entry) => {
    const providers = itemsAt(entry, "providers").flatMap((each) => (isMapping(each) ? Object.entries(each) : []));
    const keys = providers.flatMap(([cipher, settings]) => {
      const named = itemsAt(settings, "keys");
      return (named.length > 0 ? named : [settings ?? {}]).map((key) => [cipher, key]);
    });
    return itemsAt(entry, "resources").flatMap((resource) => keys.map((key) => [resource, ...key]));
  });
}

/** Whether `config` can read all that a cluster may have written under `other`. */
export function readsAllOf(config: Value, other: Value): boolean {
  const available = readers(config);
  return readers(other).every((needed) => available.some((each) => equalValues(each, needed)));
}

/** v1alpha1 has room for two keys, whose names are fixed. Throws for a bundle that needs more. */
export function requireClassicKeys(bundle: SecretsBundle): void {
  const { etcdencryptionconfig: own, ...keys } = bundle.secrets;
  if (!own || isUnknown(own)) return;
  if (readsAllOf(configWith([...ownProviders(keys), { identity: {} }]), encryptionConfig(bundle))) return;
  const message = "has encryption keys that v1alpha1 cannot name, so Kubernetes' Secrets would become unreadable";
  throw new ConfigError([{ path: "secrets", message, fix: "generate the config for talosVersion v1.14 or later" }]);
}
