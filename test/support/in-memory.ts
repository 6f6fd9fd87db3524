// Calls to simulated nodes without sockets or TLS, for a test that makes hundreds of thousands. The real client and
// the simulator's real handlers are at the two ends.
import { EventEmitter } from "node:events";
import { Metadata } from "@grpc/grpc-js";
import { TalosClient, TalosError } from "../../provider/clients/talos";
import { explainStatus } from "../../provider/clients/talos/error";
import { methodOf } from "../../provider/clients/talos/wire";
import { Listener } from "../../provider/simulator/listener";
import { registerCalls } from "../../provider/simulator/server";
import { lifetime } from "../../provider/simulator/world";

const listeners = new Map();
const { open } = Listener;
Listener.open = async (port) => {
  const listener = await open.call(Listener, port);
  listeners.set(listener.address, listener);
  return listener;
};

const handlers = new Map();
registerCalls({ register: (path, handle) => handlers.set(path, handle) }, (peer) => peer);

/** Why a handshake would fail. Without `credentials` it is one for maintenance mode. */
function refusalOf(machine, credentials) {
  if (!machine || machine.api === "none") return { kind: "unreachable", reason: "cannot connect" };
  if (!credentials) return machine.api === "mutual" ? { kind: "configured", reason: "it has a config" } : undefined;
  if (machine.api === "maintenance") return { kind: "maintenance", reason: "it is in maintenance mode" };
  const ours = [credentials.ca].flat().map((pem) => pem.trim());
  if (!ours.some((pem) => pem.includes(machine.boot.signer.crt.trim())))
    return { kind: "other-ca", reason: "another CA" };
  const isAccepted = machine.config.acceptedCas.some((pem) => pem.trim() === credentials.issuer.trim());
  return isAccepted ? undefined : { kind: "rejected", reason: "the node does not accept our certificate" };
}

function connectionTo(target, credentials, run) {
  const closed = lifetime();
  const error = (name, failure) => new TalosError(target, name, failure);
  async function* call(name, request) {
    if (run.killed || closed.signal.aborted) throw error(name, { kind: "closed", reason: "the call was cancelled" });
    const listener = listeners.get(target.endpoint ?? target.node);
    const refusal = refusalOf(listener?.machine, credentials);
    if (refusal) throw error(name, refusal);

    const method = methodOf(name);
    const [stream, replies] = [new EventEmitter(), []];
    let [end, wake] = [undefined, () => {}];
    const finish = (outcome) => ((end ??= outcome), wake());
    const cut = () => finish({ kind: "cut", reason: "the connection was cut" });
    const { machine, dropped } = listener;
    const peer = {
      machine,
      dropped,
      roles: [credentials ? "os:admin" : "os:reader"],
      replies: new Set(),
      socket: { destroy: cut },
    };
    const metadata = new Metadata();
    if (target.endpoint) metadata.set("node", target.node);
    Object.assign(stream, {
      metadata,
      request: method.requestDeserialize(method.requestSerialize(request)),
      getPeer: () => peer,
      write: (reply) => (replies.push(method.responseDeserialize(method.responseSerialize(reply))), wake(), true),
      end: () => finish("ok"),
    }).on("error", ({ code, details }) => finish(explainStatus(code, details)));
    closed.signal.addEventListener("abort", cut);
    handlers.get(method.path)(stream);
    try {
      while (replies.length > 0 || !end) {
        if (replies.length > 0) yield replies.shift();
        else await new Promise((resolve) => (wake = resolve));
      }
    } finally {
      closed.signal.removeEventListener("abort", cut);
      stream.emit("cancelled");
    }
    if (end !== "ok") throw error(name, end);
  }
  return { target, call, download: call, error, close: () => closed.abort() };
}

/** For a LocalStack's option `environment`. */
export const inMemory = (run) => ({
  issueCredentials: async ({ crt }) => ({ ca: crt, issuer: crt }),
  connect: (target, credentials) => new TalosClient(connectionTo(target, credentials, run)),
  connectInMaintenance: ({ node }) => new TalosClient(connectionTo({ node }, undefined, run)),
  probe: async (node) => ({
    state: { none: "down", mutual: "configured", maintenance: "maintenance" }[
      listeners.get(node)?.machine.api ?? "none"
    ],
  }),
});
