import { once } from "node:events";
import net from "node:net";
import path from "node:path";
import { inspect } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkApiReady, connectKubernetes, retry } from "../../../provider/clients/kubernetes";
import { mustRun, scratch } from "../../support/run";

const TOKEN = "very-secret-token";
const kubeconfig = (server, user = { token: TOKEN }, context = "c") =>
  JSON.stringify({
    "current-context": context,
    clusters: [{ name: "k", cluster: { server } }],
    users: [{ name: "u", user }],
    contexts: [{ name: "c", context: { cluster: "k", user: "u" } }],
  });

/** A server that accepts connections and says nothing. */
async function silentServer() {
  const server = net.createServer((socket) => socket.resume().on("error", () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

async function failureOf(source, options = {}, call = checkApiReady) {
  const attempt = async () => call(await connectKubernetes(source, options));
  const error = await attempt().catch((error) => error);
  expect(inspect(error, { depth: null, showHidden: true })).not.toContain(TOKEN);
  return error.message;
}

test.each([
  ["broken YAML", `users:\n- user: {token: ${TOKEN}\n  x: [`, /^kubeconfig, line \d: is not valid YAML/],
  ["nothing", "", /is not a kubeconfig/],
  ["a token alone", TOKEN, /has no current-context/],
  ["a cluster without a server", "clusters: [{name: a, cluster: {}}]", /cluster.server is missing/],
  ["an unknown context", kubeconfig("https://127.0.0.1", undefined, "gone"), /no cluster for .* "gone"/],
  ["plain HTTP", kubeconfig("http://127.0.0.1"), /https:/],
])("a kubeconfig of %s is refused without quoting it", async (_, text, message) => {
  expect(await failureOf({ text })).toMatch(message);
});

test("outside a pod, in-cluster access is refused", async () => {
  vi.stubEnv("KUBERNETES_SERVICE_HOST", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await failureOf({ inCluster: true })).toMatch("this is not a pod");
});

test("files that a kubeconfig names are found beside it", async () => {
  const [folder, text] = [scratch(), kubeconfig(await silentServer(), { "client-key": "my.key" })];
  expect(await failureOf({ text, file: path.join(folder, "config") })).toMatch(
    `${path.join(folder, "my.key")}: ENOENT`,
  );
});

test("a credential plugin's output stays out of the error", async () => {
  const exec = { command: process.execPath, args: ["-p", JSON.stringify(TOKEN)] };
  expect(await failureOf({ text: kubeconfig(await silentServer(), { exec }) })).toMatch('credentials of user "u"');
});

test("a server that never answers meets the deadline, and is named", async () => {
  const server = await silentServer();
  const wait = (client) => retry("The Kubernetes API was not ready", { timeoutMs: 100 }, () => checkApiReady(client));
  expect(await failureOf({ text: kubeconfig(server) }, { requestTimeoutMs: 100 }, wait)).toBe(
    `The Kubernetes API was not ready within 0.1s: Kubernetes API at ${server}: GET /readyz: no answer in 0.1s`,
  );
});

test("the client library loads only when a connection is made", async () => {
  const script = `require("./dist/provider/clients/kubernetes");
    console.log(Object.keys(require.cache).filter((file) => /client-node|socks|js-yaml/.test(file)).length)`;
  expect((await mustRun(process.execPath, ["-e", script])).stdout.trim()).toBe("0");
});
