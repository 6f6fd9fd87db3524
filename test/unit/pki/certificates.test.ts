import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import tls from "node:tls";
import { expect, test } from "vitest";
import * as pki from "../../../provider/pki";
import { problemsOf, secrets } from "../render/support";
import { mustRun, scratch } from "../../support/run";

const osCa = pki.decodeKeyPair(secrets.certs.os);

test.each(["ed25519", "ec"])("certificates from an %s CA make a mutual TLS connection", async (keyType) => {
  const ca = await pki.createCa({ keyType, organizations: ["talos"] });
  const options = ({ crt, key }) => ({ ca: ca.crt, cert: crt, key: pki.tlsKey(key) });
  const server = await pki.issueCertificate(ca, { usage: "server", sans: ["127.0.0.1", "::1", "node"] });
  const client = await pki.issueCertificate(ca, { usage: "client", organizations: ["os:admin", "os:reader"] });
  const listener = tls.createServer({ ...options(server), requestCert: true }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const socket = tls.connect({ ...options(client), host: "127.0.0.1", port: listener.address().port });
  try {
    const [[accepted]] = await Promise.all([once(listener, "secureConnection"), once(socket, "secureConnect")]);
    expect(accepted.getPeerCertificate().subject.O).toEqual(["os:admin", "os:reader"]);
    expect(pki.spkiFingerprint(socket.getPeerCertificate().raw)).toBe(pki.spkiFingerprint(server.crt));
    accepted.destroy();
  } finally {
    socket.destroy();
    listener.close();
  }
});

test("a client certificate has the lifetime that was asked for, and serves no server", async () => {
  const validity = { notBefore: new Date("2030-01-01T00:00:00Z"), notAfter: new Date("2060-01-02T00:00:00Z") };
  const { crt } = await pki.issueCertificate(osCa, { usage: "client", ...validity });
  expect(pki.validityOf(crt)).toEqual(validity);
  expect(new X509Certificate(crt)).toMatchObject({ ca: false, keyUsage: ["1.3.6.1.5.5.7.3.2"] });
});

test("talosctl reads our talosconfig", async () => {
  const client = await pki.issueCertificate(osCa, { usage: "client", organizations: ["os:reader"] });
  const context = { name: "007", endpoints: ["127.0.0.1:50000"], nodes: ["::1"], ca: osCa.crt, ...client };
  const cwd = scratch({ talosconfig: pki.formatTalosconfig(context) });
  const { stdout } = await mustRun("talosctl", ["--talosconfig=talosconfig", "config", "info", "-o=json"], { cwd });
  const { endpoints, nodes } = context;
  expect(JSON.parse(stdout)).toMatchObject({ context: "007", endpoints, nodes, roles: ["os:reader"] });
  expect(pki.parseTalosconfig(pki.formatTalosconfig(context))).toEqual(context);
});

test("we read talosctl's talosconfig, whose certificate our CA has signed", async () => {
  const cwd = scratch({ "secrets.yaml": pki.formatSecrets(secrets) });
  const flags = ["--with-secrets=secrets.yaml", "-t=talosconfig"];
  await mustRun("talosctl", ["gen", "config", "prod", "https://127.0.0.1:6443", ...flags], { cwd });
  const text = fs.readFileSync(path.join(cwd, "talosconfig"), "utf8");
  const { name, crt } = pki.parseTalosconfig(text);
  expect(name).toBe("prod");
  expect(new X509Certificate(crt).verify(new X509Certificate(osCa.crt).publicKey)).toBe(true);
  expect(problemsOf(() => pki.parseTalosconfig(text, { context: "prd" }))[0]).toContain("choose prod");
});

test.each([
  ["", "not a talosconfig"],
  ["contexts: {a: {}}", "no context is chosen"],
  ["context: a\ncontexts: {a: {crt: abcd}}", "contexts.a.key: is missing"],
  ["context: a\ncontexts: {a: {auth: {siderov1: {identity: me}}}}", "no client certificate"],
  ["context: a\ncontexts: {a: {endpoints: one}}", "must be a list"],
])("the talosconfig %j is refused", (text, message) => {
  expect(problemsOf(() => pki.parseTalosconfig(text)).join()).toContain(message);
});

test("kubectl reads our kubeconfig, whose user is an administrator", async () => {
  const ca = pki.decodeKeyPair(secrets.certs.k8s);
  const client = await pki.issueKubernetesAdmin(ca);
  const text = pki.formatKubeconfig({ clusterName: "prod", server: "https://127.0.0.1:6443", ca: ca.crt, client });
  const flags = ["--kubeconfig=config", "--minify", "-o=json"];
  const { stdout } = await mustRun("kubectl", ["config", "view", ...flags], { cwd: scratch({ config: text }) });
  expect(JSON.parse(stdout)).toMatchObject({ "current-context": "admin@prod", clusters: [{ name: "prod" }] });
  expect(new X509Certificate(client.crt).subject).toBe("O=system:masters\nCN=admin");
});
