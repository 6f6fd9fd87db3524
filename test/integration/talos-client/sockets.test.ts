import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { probe, TalosClient } from "../../../provider/clients/talos";
import { EVENTUALLY } from "../../support/kubernetes";
import { closing, failure } from "../../support/nodes";
import { connect, controlPlane, credentials, edited, start } from "../simulator/support";

afterEach(() => void vi.unstubAllEnvs());

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

function splice(socket, node) {
  const upstream = net.connect(Number(node.address.split(":")[1]), "127.0.0.1");
  socket.on("error", () => {}).on("close", () => upstream.destroy());
  socket.pipe(upstream.on("error", () => socket.destroy())).pipe(socket);
}

test("refused handshakes and probes leave no socket, not even after grpc-js would dial again", async () => {
  const { node } = await start();
  const open = new Set();
  const relay = net.createServer((socket) => {
    open.add(socket.on("close", () => open.delete(socket)));
    splice(socket, node);
  });
  const address = await listen(relay);
  const client = connect({ address });
  for (let round = 0; round < 5; round++) {
    expect((await failure(client.version())).kind).toBe("maintenance");
    expect((await probe(address, { timeoutMs: 60_000 })).state).toBe("maintenance");
  }
  // The first back-off of grpc-js is at most 1.2 seconds.
  await setTimeout(1500);
  await expect.poll(() => open.size, { ...EVENTUALLY, timeout: 20_000 }).toBe(0);
});

/** A node that only the test's own proxy can find. */
async function behindProxy() {
  const { node } = await start([
    { config: edited(controlPlane, ({ machine }) => (machine.certSANs = ["node.invalid"])) },
  ]);
  vi.stubEnv("NO_PROXY", "other.invalid");
  return { node, hidden: () => closing(TalosClient.connect({ node: "node.invalid" }, credentials)) };
}

test.each(["HTTPS_PROXY", "https_proxy"])(
  "the proxy of %s is used with its login, but never for loopback",
  async (variable) => {
    const { node, hidden } = await behindProxy();
    const asked = [];
    const proxy = http.createServer().on("connect", ({ url, headers }, socket) => {
      asked.push([url, atob(headers["proxy-authorization"].slice("Basic ".length))]);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      splice(socket, node);
    });
    vi.stubEnv("HTTPS_PROXY", "").stubEnv(variable, `http://me:p%40ss@${await listen(proxy)}`);
    await connect(node).version();
    await hidden().version();
    expect(asked).toEqual([["node.invalid:50000", "me:p@ss"]]);
  },
);

test("a SOCKS5 proxy is used", async () => {
  const { node, hidden } = await behindProxy();
  let asked;
  const proxy = net.createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.of(5, 0));
    asked = String((await once(socket, "data"))[0].subarray(5, -2));
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    splice(socket, node);
  });
  vi.stubEnv("HTTPS_PROXY", `socks5://${await listen(proxy)}`);
  expect([(await hidden().version()).tag, asked]).toEqual(["v1.14.0", "node.invalid"]);
});

test("a proxy's refusal is named, without its password", async () => {
  const { hidden } = await behindProxy();
  const address = await listen(http.createServer().on("connect", (_, socket) => socket.end("HTTP/1.1 407 No\r\n\r\n")));
  vi.stubEnv("HTTPS_PROXY", `http://me:hunter2@${address}`);
  expect(await failure(hidden().version())).toMatchObject({
    kind: "unreachable",
    reason: `the proxy ${address} gives no connection (it answered 407 Proxy Authentication Required)`,
  });
});
