import { toBase64 } from "../config/base64";
import { emitYaml } from "../config/yaml";
import { type CertificateOptions, issueCertificate, type KeyPair } from "./certificates";
import { tlsKey } from "./keys";

export interface KubeconfigFields {
  readonly clusterName: string;
  /** The Kubernetes API's URL. */
  readonly server: string;
  /** The Kubernetes CA's certificate, in PEM. */
  readonly ca: string;
  readonly client: KeyPair;
}

/** A cluster administrator's certificate, with the name and group that Talos gives it. */
export function issueKubernetesAdmin(
  ca: KeyPair,
  validity: Pick<CertificateOptions, "notBefore" | "notAfter"> = {},
): Promise<KeyPair> {
  return issueCertificate(ca, { ...validity, usage: "client", commonName: "admin", organizations: ["system:masters"] });
}

/** An administrator's kubeconfig, with the names that `talosctl kubeconfig` uses. */
export function formatKubeconfig({ clusterName, server, ca, client }: KubeconfigFields): string {
  const user = `admin@${clusterName}`;
  const credentials = {
    "client-certificate-data": toBase64(client.crt),
    "client-key-data": toBase64(tlsKey(client.key)),
  };
  return emitYaml({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: clusterName, cluster: { server, "certificate-authority-data": toBase64(ca) } }],
    users: [{ name: user, user: credentials }],
    contexts: [{ name: user, context: { cluster: clusterName, namespace: "default", user } }],
    "current-context": user,
  });
}
