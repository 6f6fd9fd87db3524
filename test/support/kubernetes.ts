import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import https from "node:https";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { connectKubernetes } from "../../provider/clients/kubernetes";
import { createCa, formatKubeconfig, issueCertificate } from "../../provider/pki";
import { startKubernetes } from "../../provider/simulator/kubernetes";
import { mustRun, scratch } from "./run";

export async function kubernetesPki() {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return {
    ca: await createCa({ organizations: ["kubernetes"], keyType: "ec" }),
    serviceAccountKey: privateKey.export({ type: "sec1", format: "pem" }),
  };
}

/** A real API server for the tests of one file. Its fields are set once they start. */
export function useKubernetes(options = {}) {
  const cluster = {
    /** A kubeconfig of this user, who has only the rights that the test binds. */
    async kubeconfigOf(commonName, organizations = [], server = cluster.api.url) {
      const client = await issueCertificate(cluster.ca, { usage: "client", commonName, organizations });
      return formatKubeconfig({ clusterName: "test", server, ca: cluster.ca.crt, client });
    },

    /** A client of this user, closed when the test ends. */
    async clientOf(commonName, organizations) {
      const client = await connectKubernetes({ text: await cluster.kubeconfigOf(commonName, organizations) });
      onTestFinished(() => client.close());
      return client;
    },

    /** Runs kubectl as the administrator. */
    async kubectl(args, input) {
      const folder = scratch({ kubeconfig: cluster.api.kubeconfig });
      const flags = ["--kubeconfig", path.join(folder, "kubeconfig"), "--cache-dir", folder];
      return (await mustRun("kubectl", [...flags, ...args], { input })).stdout;
    },

    /** Sends objects to the API server, which refuses unknown fields. */
    apply(objects) {
      const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
      return cluster.kubectl(["apply", "--server-side", "--validate=strict", "-f", "-"], list);
    },

    /**
     * A kubeconfig whose requests reach the API server as `user`, through `intercept(request, forward)`.
     * That returns the answer to give, usually `forward()`'s, or nothing to cut the connection.
     */
    async intercepted(user, intercept) {
      const serving = await issueCertificate(cluster.ca, { usage: "server", sans: ["127.0.0.1"] });
      const identity = await issueCertificate(cluster.ca, { usage: "client", commonName: user });
      const agent = new https.Agent({ ca: cluster.ca.crt, cert: identity.crt, key: identity.key, keepAlive: true });
      const proxy = https.createServer({ cert: serving.crt, key: serving.key }, async (incoming, outgoing) => {
        const { method, url, headers } = incoming;
        const body = await buffer(incoming);
        const forward = async () =>
          (await once(https.request(cluster.api.url + url, { method, headers, agent }).end(body), "response"))[0];
        const answer = await intercept({ method, url, body: body.length ? JSON.parse(body) : undefined }, forward);
        if (!answer) return incoming.socket.destroy();
        outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.on("error", () => outgoing.destroy()).pipe(outgoing);
      });
      await once(proxy.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => {
        proxy.close().closeAllConnections();
        agent.destroy();
      });
      return cluster.kubeconfigOf(user, [], `https://127.0.0.1:${proxy.address().port}`);
    },
  };
  beforeAll(async () => {
    const pki = await kubernetesPki();
    const started = await startKubernetes({ ...pki, ...options });
    Object.assign(cluster, started, { ca: pki.ca, admin: started.api.client });
  });
  afterAll(() => cluster.stop?.());
  return cluster;
}

/** For `expect.poll`: long enough that only a hang reaches it. */
export const EVENTUALLY = { timeout: 120_000, interval: 100 };
