// From a gRPC call to the handlers of the nodes that it is for.
import { once } from "node:events";
import * as grpc from "@grpc/grpc-js";
import { type CallName, type Messages, methodOf, type Routed } from "../clients/talos/wire";
import { HANDLERS } from "./calls";
import type { Caller, Handler } from "./calls/handler";
import type { Peer } from "./listener";
import type { Machine } from "./machine/machine";
import { Refusal } from "./refusal";
import { forwardingError, resolveTarget, targetsOf } from "./routing";
import { sleep } from "./world";

type Stream = grpc.ServerWritableStream<object, object>;

/** Ends a call by breaking its connection. */
class ConnectionCut extends Error {}

/** A unary call is served as a stream of one reply, which is the same on the wire. */
export function registerCalls(server: grpc.Server, peerOf: (remote: string) => Peer | undefined): void {
  for (const name of Object.keys(HANDLERS) as CallName[]) {
    const { path, responseSerialize, requestDeserialize } = methodOf(name);
    const handle = (stream: Stream) => void serve(name, stream, peerOf(stream.getPeer()));
    server.register(path, handle, responseSerialize as grpc.serialize<object>, requestDeserialize, "serverStream");
  }
}

async function serve(name: CallName, stream: Stream, peer: Peer | undefined): Promise<void> {
  if (!peer || peer.dropped.aborted) return;
  const closed = new AbortController();
  stream.once("cancelled", () => closed.abort());
  const sent = once(closed.signal, "abort");
  if (!methodOf(name).responseStream) {
    peer.replies.add(sent);
    void sent.then(() => peer.replies.delete(sent));
  }
  try {
    if (peer.rejection) throw new Refusal("UNAUTHENTICATED", peer.rejection);
    await route(name, stream, peer, closed.signal);
    stream.end();
  } catch (error) {
    if (error instanceof ConnectionCut) peer.socket.destroy();
    else stream.emit("error", toStatus(error));
  }
}

function toStatus(error: unknown): { code: grpc.status; details: string } {
  return { code: grpc.status[error instanceof Refusal ? error.code : "UNKNOWN"], details: (error as Error).message };
}

async function route(name: CallName, stream: Stream, peer: Peer, closed: AbortSignal): Promise<void> {
  const endpoint = peer.machine;
  const callOn = async (target: string | undefined, send: (reply: object) => void) => {
    const machine = target === undefined ? endpoint : resolveTarget(endpoint, target);
    const { dropped } = machine.listener;
    const signal = AbortSignal.any([closed, dropped, peer.dropped]);
    try {
      await invoke(name, stream.request, { machine, roles: peer.roles, signal }, send);
    } catch (error) {
      if (!(error instanceof ConnectionCut) && (error as Error).name !== "AbortError") throw error;
      if (machine !== endpoint && !peer.dropped.aborted) throw forwardingError("error reading from server: EOF");
      // A call that the client gave up leaves its connection alone.
      throw closed.aborted && !(error instanceof ConnectionCut) ? error : new ConnectionCut();
    }
  };
  const targets = targetsOf(name, stream.metadata, endpoint);
  if (!Array.isArray(targets)) return callOn(targets, (reply) => stream.write(reply));

  const streams = methodOf(name).responseStream;
  const messages: Routed[] = [];
  const add = (item: Routed) => (streams ? stream.write(item) : messages.push(item));
  const collect = async (hostname: string) => {
    try {
      await callOn(hostname, (reply) => {
        for (const item of streams ? [reply] : (reply as Messages<object>).messages)
          add({ ...item, metadata: { hostname } });
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // With `nodes`, a node's failure travels in a reply whose own status is OK.
      const { code, details } = toStatus(error);
      add({ metadata: { hostname, error: goText(error), status: { code, message: details } } });
    }
  };
  await Promise.all(targets.map(collect));
  if (!streams) stream.write({ messages });
}

function goText({ code, message }: Refusal): string {
  const name = code.toLowerCase().replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  return `rpc error: code = ${name} desc = ${message}`;
}

async function invoke(name: CallName, request: object, caller: Caller, send: (reply: object) => void): Promise<void> {
  const { machine, signal } = caller;
  const handler = HANDLERS[name] as Handler<CallName>;
  machine.listener.calls.push(name);
  if (machine.faults.slowMs) await sleep(machine.faults.slowMs, signal);
  signal.throwIfAborted();
  if (takeCut(machine, name, "before")) throw new ConnectionCut();
  try {
    authorize(name, handler, caller);
    const result = handler.run(request, caller);
    const cut = takeCut(machine, name, "after");
    for await (const reply of Symbol.asyncIterator in result ? (result as AsyncIterable<object>) : [result]) {
      if (!cut) send(reply);
      // Events has no end to wait for.
      else if (name === "Events") break;
    }
    if (cut) throw new ConnectionCut();
  } catch (error) {
    const routine = name === "GetResource" && error instanceof Refusal && error.code === "NOT_FOUND";
    if (error instanceof Refusal && !routine) machine.record({ type: "refused", call: name, code: error.code });
    throw error;
  }
}

function takeCut(machine: Machine, call: CallName, when: "before" | "after"): boolean {
  const { cut } = machine.faults;
  if (cut?.call !== call || cut.when !== when) return false;
  const times = (cut.times ?? 1) - 1;
  machine.faults = { ...machine.faults, cut: times > 0 ? { ...cut, times } : undefined };
  machine.record({ type: "cut", call, when });
  return true;
}

function authorize(name: CallName, handler: Handler<CallName>, { machine, roles }: Caller): void {
  const { config } = machine;
  if (!machine.runs(handler.since ?? 0)) {
    throw new Refusal("UNIMPLEMENTED", `unknown service ${methodOf(name).path.split("/")[1]}`);
  }
  if (!config && handler.inMaintenance) return;
  if (!config && !machine.runs(13)) throw new Refusal("UNIMPLEMENTED", "API is not implemented in maintenance mode");
  if (!handler.roles.some((role) => roles.includes(role))) throw new Refusal("PERMISSION_DENIED", "not authorized");
  if (handler.controlPlaneOnly && !config?.controlPlane) {
    throw new Refusal("UNIMPLEMENTED", `${handler.controlPlaneOnly} is only available on control plane nodes`);
  }
}
