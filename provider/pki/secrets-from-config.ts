import { toBase64 } from "../config/base64";
import { type Config, findDocument, V1ALPHA1 } from "../config/document";
import { isMapping, type Mapping, type Value, valueAt } from "../core/value";
import { ENCRYPTION_KEY_NAMES, itemsAt, readsAllOf, usualEncryptionConfig } from "../config/generate/encryption";
import type { Path } from "../core/problem";

/** What a control plane's config holds of a bundle, whether in v1alpha1 or in the documents of Talos 1.14. */
export function secretsIn(config: Config): Mapping {
  const read = (id: string, ...path: Path) => valueAt(findDocument(config, id), path) ?? null;
  const cluster = (...path: Path) => read(V1ALPHA1, "cluster", ...path);
  const encoded = (pem: Value) => (typeof pem === "string" ? toBase64(pem) : null);
  const authority = (kind: string) =>
    read(kind, "issuingCA") && {
      crt: encoded(read(kind, "issuingCA", "cert")),
      key: encoded(read(kind, "issuingCA", "key")),
    };
  const encryption = read("KubeEtcdEncryptionConfig", "config");
  const keys = encryptionKeys(encryption);
  const usual = usualEncryptionConfig({
    aescbcencryptionsecret: keys.aescbc,
    secretboxencryptionsecret: keys.secretbox,
  });
  return {
    cluster: {
      id: read("DiscoveryIdentityConfig", "clusterID") ?? cluster("id"),
      secret: read("DiscoveryIdentityConfig", "clusterSecret") ?? cluster("secret"),
    },
    secrets: {
      bootstraptoken: cluster("token"),
      aescbcencryptionsecret: keys.aescbc ?? cluster("aescbcEncryptionSecret"),
      secretboxencryptionsecret: keys.secretbox ?? cluster("secretboxEncryptionSecret"),
      etcdencryptionconfig: readsAllOf(usual, encryption) ? null : JSON.stringify(encryption),
    },
    trustdinfo: { token: read(V1ALPHA1, "machine", "token") },
    certs: {
      etcd: cluster("etcd", "ca"),
      k8s: authority("KubeAPIServerCAConfig") ?? cluster("ca"),
      k8saggregator: authority("KubeAggregatorCAConfig") ?? cluster("aggregatorCA"),
      k8sserviceaccount: {
        key: encoded(read("KubeServiceAccountConfig", "issuer", "privateKey")) ?? cluster("serviceAccount", "key"),
      },
      os: read(V1ALPHA1, "machine", "ca"),
    },
  };
}

/** The first key of each cipher that encrypts Secrets. talosctl files the AES-CBC key under secretbox, by its name. */
function encryptionKeys(config: Value): { aescbc?: string; secretbox?: string } {
  const entry = itemsAt(config, "resources").find((item) => itemsAt(item, "resources").includes("secrets"));
  const keysOf = (cipher: string) =>
    itemsAt(entry, "providers").flatMap((provider) => itemsAt(provider, cipher, "keys").filter(isMapping));
  const secretbox = keysOf("secretbox");
  const misfiled = secretbox.find(({ name }) => name === ENCRYPTION_KEY_NAMES.aescbc);
  return {
    aescbc: (keysOf("aescbc")[0] ?? misfiled)?.secret as string | undefined,
    secretbox: secretbox.find((key) => key !== misfiled)?.secret as string | undefined,
  };
}
