import { X509Certificate } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import * as talos from "../../../sdk";
import { formatSecrets, parseSecrets } from "../../../sdk/config";
import { declaredBy } from "../../support/declared";
import { secrets } from "../render/support";

const { certs, cluster, trustdinfo } = secrets;
const pair = ({ crt, key }) => ({ cert: crt, key });
const shared = { etcd: pair(certs.etcd), k8s: pair(certs.k8s), os: pair(certs.os) };
const { bootstraptoken, secretboxencryptionsecret } = secrets.secrets;

const terraform = {
  certs: { ...shared, k8s_aggregator: pair(certs.k8saggregator), k8s_serviceaccount: certs.k8sserviceaccount },
  cluster,
  secrets: {
    aescbc_encryption_secret: null,
    bootstrap_token: bootstraptoken,
    secretbox_encryption_secret: secretboxencryptionsecret,
  },
  trustdinfo,
};
const pulumiTalos = {
  certs: { ...shared, k8sAggregator: pair(certs.k8saggregator), k8sServiceaccount: certs.k8sserviceaccount },
  cluster,
  secrets: { bootstrapToken: bootstraptoken, secretboxEncryptionSecret: secretboxencryptionsecret },
  trustdinfo,
};

test.each([
  ["Terraform's", terraform],
  ["`terraform output -json`", { machine_secrets: { sensitive: true, type: ["object", {}], value: terraform } }],
  ["pulumi-talos's", pulumiTalos],
  ["pulumi-talos's whole resource", { talosVersion: "v1.12", machineSecrets: pulumiTalos }],
])("%s secrets are read as an object, as JSON and as YAML", (_, layout) => {
  for (const given of [layout, JSON.stringify(layout), stringify(layout)]) expect(parseSecrets(given)).toEqual(secrets);
});

test("a field that is missing from such secrets is named", () => {
  expect(() => parseSecrets({ ...terraform, trustdinfo: {} })).toThrow("trustdinfo.token: is missing");
});

test("a program adopts such secrets, and gets secrets and credentials back in that layout", async () => {
  const { result } = await declaredBy(async () => {
    const adopted = new talos.ClusterSecrets("prod", { talosVersion: "v1.12", existing: pulumi.secret(pulumiTalos) });
    const client = { secrets: adopted, clusterName: "prod" };
    const outputs = {
      secrets: talos.machineSecretsOf(adopted.text),
      talos: talos.clientConfigurationOf(new talos.Talosconfig("prod", { ...client, endpoints: ["127.0.0.1"] }).text),
      kubernetes: talos.kubernetesClientConfigurationOf(
        new talos.Kubeconfig("prod", { ...client, clusterEndpoint: "https://127.0.0.1:1" }).text,
      ),
    };
    expect(await Promise.all(Object.values(outputs).map(pulumi.isSecret))).toEqual([true, true, true]);
    return { ...outputs, text: adopted.text };
  });
  expect(result.text).toBe(formatSecrets(secrets));
  expect(result.secrets).toEqual(pulumiTalos);
  expect(result.kubernetes.host).toBe("https://127.0.0.1:1");
  const certificate = (text) => new X509Certificate(Buffer.from(text, "base64"));
  for (const [client, ca] of [
    [result.talos, certs.os],
    [result.kubernetes, certs.k8s],
  ]) {
    expect(client.caCertificate).toBe(ca.crt);
    expect(certificate(client.clientCertificate).verify(certificate(ca.crt).publicKey)).toBe(true);
    expect(Buffer.from(client.clientKey, "base64").toString()).toContain("PRIVATE KEY");
  }
});
