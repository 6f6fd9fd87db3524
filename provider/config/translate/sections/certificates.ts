import { fromBase64, toBase64 } from "../../base64";
import type { Mapping } from "../../../core/value";
import { type ConfigLookup, dotted, first, type Section } from "../section";
import { compact, isSet, listOf, mapOf, mapsOf, type Maybe, textOf } from "../values";

/** v1alpha1 holds PEM in base64, and documents hold it plain. */
export function pemPair(pair: Maybe): Mapping {
  const { crt, key } = mapOf(pair);
  return compact({ cert: fromBase64(textOf(crt)), key: fromBase64(textOf(key)) });
}

export function classicPair(pair: Maybe): Mapping {
  const { cert, key } = mapOf(pair);
  return compact({ crt: toBase64(textOf(cert)), key: toBase64(textOf(key)) });
}

export const kubernetesCa: Section = {
  name: "cluster.ca",
  since: 14,
  fields: { ca: dotted("cluster.ca"), accepted: dotted("cluster.acceptedCAs") },
  kinds: ["KubeAPIServerCAConfig"],
  clashes: ["KubeAPIServerCAConfig"],
  lift(machine) {
    const document = first(machine, "KubeAPIServerCAConfig");
    if (!document) return undefined;
    const accepted = listOf(document.acceptedCAs).map((cert) => classicPair({ cert }));
    if (document.issuingCA) return { ca: classicPair(document.issuingCA), accepted };
    return { ca: accepted[0], accepted: accepted.slice(1) };
  },
  lower({ ca, accepted }, out, machine) {
    const own = pemPair(ca);
    const trusted = [...(own.key ? [] : [own]), ...mapsOf(accepted).map(pemPair)].flatMap(({ cert }) => cert ?? []);
    if (machine.controlPlane && own.cert && !own.key) out.keep(["ca"], "a control plane's CA document needs the key");
    out.emitIfSet("KubeAPIServerCAConfig", { issuingCA: own.key && own, acceptedCAs: trusted });
  },
};

export const aggregatorCa: Section = {
  name: "cluster.aggregatorCA",
  since: 14,
  fields: { ca: dotted("cluster.aggregatorCA") },
  kinds: ["KubeAggregatorCAConfig"],
  clashes: ["KubeAggregatorCAConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    const document = first(machine, "KubeAggregatorCAConfig");
    return document && { ca: classicPair(document.issuingCA) };
  },
  lower: ({ ca }, out) => out.emitIfSet("KubeAggregatorCAConfig", { issuingCA: pemPair(ca) }),
};

export const serviceAccount: Section = {
  name: "cluster.serviceAccount",
  since: 14,
  fields: { account: dotted("cluster.serviceAccount") },
  uses: { endpoint: dotted("cluster.controlPlane.endpoint") },
  kinds: ["KubeServiceAccountConfig"],
  clashes: ["KubeServiceAccountConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    const document = first(machine, "KubeServiceAccountConfig");
    return document && { account: { key: toBase64(textOf(mapOf(document.issuer).privateKey)) } };
  },
  lower({ account, endpoint }, out, machine) {
    const privateKey = fromBase64(textOf(mapOf(account).key));
    if (!privateKey) return;
    // In v1alpha1 the issuer is the endpoint. One that a document set apart stays apart.
    const issuer = mapOf(first(machine, "KubeServiceAccountConfig")?.issuer).issuerURL;
    const apart = isSet(issuer) && issuer !== (first(machine, "KubeClusterConfig")?.endpoint ?? issuer);
    out.emit("KubeServiceAccountConfig", { issuer: compact({ privateKey, issuerURL: apart ? issuer : endpoint }) });
  },
};

/** Each value in etcd starts with the provider and key name that encrypted it, so these may never change. */
const ENCRYPTION_KEYS = { secretbox: "key2", aescbc: "key1" };

const providersOf = (machine: ConfigLookup) =>
  mapsOf(mapsOf(mapOf(first(machine, "KubeEtcdEncryptionConfig")?.config).resources)[0]?.providers);

const hasIdentity = (machine: ConfigLookup) => providersOf(machine).some((provider) => "identity" in provider);

export const etcdEncryption: Section = {
  name: "the encryption secrets",
  since: 14,
  fields: { secretbox: dotted("cluster.secretboxEncryptionSecret"), aescbc: dotted("cluster.aescbcEncryptionSecret") },
  kinds: ["KubeEtcdEncryptionConfig"],
  clashes: ["KubeEtcdEncryptionConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    if (!first(machine, "KubeEtcdEncryptionConfig")) return undefined;
    const providers = providersOf(machine);
    const secret = (provider: string, name: string) =>
      providers.flatMap((entry) => mapsOf(mapOf(entry[provider]).keys)).find((key) => key.name === name)?.secret;
    return Object.fromEntries(
      Object.entries(ENCRYPTION_KEYS).map(([provider, name]) => [provider, secret(provider, name)]),
    );
  },
  lower(secrets, out, machine) {
    const providers: Mapping[] = Object.entries(ENCRYPTION_KEYS).flatMap(([provider, name]) => {
      const secret = secrets[provider];
      return isSet(secret) ? [{ [provider]: { keys: [{ name, secret }] } }] : [];
    });
    if (providers.length === 0) return;
    // Talos ends the providers of v1alpha1 with this one, which reads the Secrets that were never encrypted.
    if (!machine.followsGenerator && (!machine.isLifted || hasIdentity(machine))) providers.push({ identity: {} });
    out.emit("KubeEtcdEncryptionConfig", { config: { resources: [{ providers, resources: ["secrets"] }] } });
  },
};
