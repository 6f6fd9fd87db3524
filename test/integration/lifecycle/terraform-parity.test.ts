import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { someSecrets } from "../../support/cluster";
import { LocalStack } from "../../support/local-stack";

const CLUSTER = { secrets: await someSecrets(), clusterName: "c", clusterEndpoint: "https://127.0.0.1:1" };
const DAY = 86_400_000;

test("a certificate starts at notBefore, and lasts its lifetime from then or from now", async () => {
  const stack = new LocalStack(`exports.text = new talos.Kubeconfig("k", settings).text;`, {
    ...CLUSTER,
    lifetime: "1d",
  });
  const validity = async (notBefore) => {
    await stack.set({ notBefore }).up();
    const { user } = parse(stack.outputs().text).users[0];
    const { validFrom, validTo } = new X509Certificate(atob(user["client-certificate-data"]));
    return [validFrom, validTo].map(Date.parse);
  };
  const [from, to] = await validity("2001-01-01T02:00:00+02:00");
  expect([from, Math.round((to - Date.now()) / DAY)]).toEqual([Date.UTC(2001, 0), 1]);
  await stack.previewsNoChange();
  expect(await validity("2099-01-01T00:00:00Z")).toEqual([Date.UTC(2099, 0), Date.UTC(2099, 0, 2)]);
  expect(await stack.set({ notBefore: "1 May" }).previewFails()).toMatch(/notBefore: .*RFC 3339/);
});

test("a config's digest is public, and changes with its values alone", async () => {
  const program = `
    const { digest } = new talos.MachineConfiguration("m", settings);
    Object.assign(exports, { digest, isSecret: pulumi.isSecret(digest) });`;
  const versions = { talosVersion: "v1.12", kubernetesVersion: "1.34.1" };
  const stack = new LocalStack(program, { ...CLUSTER, ...versions, machineType: "worker" });
  const outputs = async (env) => (await stack.set({ patches: [{ machine: { env } }] }).up(), stack.outputs());
  const first = await outputs({ A: "1", B: "2" });
  expect(first).toEqual({ digest: expect.stringMatching(/^\w{16,}/), isSecret: false });
  expect(await outputs({ B: "2", A: "1" })).toEqual(first);
  expect(await outputs({ A: "1", B: "3" })).not.toEqual(first);
});
