// From a gRPC call to the handlers of the nodes that it is for.
import { once } from "node:events";
import * as grpc from "@grpc/grpc-js";
import { type CallName, methodOf } from "../clients/talos/wire";
import { HANDLERS } from "./calls";
import type { Caller, Handler } from "./calls/handler";
import type { InterceptedCall } from "./intercept";
import type { Peer } from "./listener";
import type { Machine } from "./machine/machine";
import { Refusal } from "./refusal";
import { forwardingError, resolveTarget, targetsOf } from "./routing";
import { sleep } from "./world";

type Stream = grpc.ServerWritableStream<object, object> | grpc.ServerDuplexStream<object, object>;
/** Resolves when the client is ready for more. */
type Send = (reply: object) => Promise<unknown> | undefined;

const NO_MACHINED = "dial unix /system/run/machined/machine.sock: connect: no such file or directory";

/** Ends a call by breaking its connection. */
class ConnectionCut extends Error {}

/** A unary call is served as a stream of one reply, which is the same on the wire. */
export function registerCalls(server: grpc.Server, peerOf: (remote: string) => Peer | undefined): void {
  for (const name of Object.keys(HANDLERS) as CallName[]) {
    const { path, requestStream, responseSerialize, requestDeserialize } = methodOf(name);
    const handle = (stream: Stream) => void serve(name, stream, peerOf(stream.getPeer()));
    const kind = requestStream ? "bidi" : "serverStream";
    server.register(path, handle, responseSerialize as grpc.serialize<object>, requestDeserialize, kind);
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
  const request = "request" in stream ? stream.request : {};
  const write: Send = (reply) => (stream.write(reply) ? undefined : once(stream, "drain", { signal: closed }));
  const callOn = async (target: string | undefined, send: Send) => {
    const machine = target === undefined ? endpoint : resolveTarget(endpoint, target);
    const { dropped } = machine.listener;
    const signal = AbortSignal.any([closed, dropped, peer.dropped]);
    try {
      await invoke(name, request, { machine, roles: peer.roles, signal, upload: uploadOf(stream) }, send);
    } catch (error) {
      if (!(error instanceof ConnectionCut) && (error as Error).name !== "AbortError") throw error;
      if (machine !== endpoint && !peer.dropped.aborted) throw forwardingError("error reading from server: EOF");
      // A call that the client gave up leaves its connection alone.
      throw closed.aborted && !(error instanceof ConnectionCut) ? error : new ConnectionCut();
    }
  };
  const targets = targetsOf(name, stream.metadata, endpoint);
  if (!Array.isArray(targets)) return callOn(targets, write);

  const streams = methodOf(name).responseStream;
  const messages: object[] = [];
  const add: Send = (item) => (streams ? write(item) : void messages.push(item));
  const collect = async (hostname: string) => {
    try {
      await callOn(hostname, async (reply) => {
        for (const item of streams ? [reply] : (reply as { messages: object[] }).messages)
          await add({ ...item, metadata: { hostname } });
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // With `nodes`, a node's failure travels in a reply whose own status is OK.
      const { code, details } = toStatus(error);
      await add({ metadata: { hostname, error: goText(error), status: { code, message: details } } });
    }
  };
  await Promise.all(targets.map(collect));
  if (!streams) stream.write({ messages });
}

/** The stream's own iterator would destroy it at the end of the upload, before the reply. */
async function* uploadOf(stream: Stream): AsyncGenerator<{ bytes: Buffer }> {
  if ("iterator" in stream) yield* stream.iterator({ destroyOnReturn: false }) as AsyncIterable<{ bytes: Buffer }>;
}

function goText({ code, message }: Refusal): string {
  const name = code.toLowerCase().replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  return `rpc error: code = ${name} desc = ${message}`;
}

async function invoke(name: CallName, request: object, caller: Caller, send: Send): Promise<void> {
  const { machine, signal } = caller;
  const handler = HANDLERS[name] as Handler<CallName>;
  const call = { node: machine.listener.address, call: name, writes: handler.writes ?? false, request };
  machine.listener.calls.push(name);
  if (machine.faults.slowMs) await sleep(machine.faults.slowMs, signal);
  signal.throwIfAborted();
  if (machine.boot?.machinedGone) throw forwardingError(`transport: Error while dialing: ${NO_MACHINED}`);
  try {
    await intercept(machine, { ...call, when: "before" });
    signal.throwIfAborted();
    authorize(name, handler, caller);
    const result = await handler.run(request, caller);
    if (handler.endless) await intercept(machine, { ...call, when: "after" });
    // A reply is held back until the next, so that a call which is cut after its effect never has its last.
    let held: object | undefined;
    for await (const reply of Symbol.asyncIterator in result ? (result as AsyncIterable<object>) : [result]) {
      if (held) await send(held);
      if (methodOf(name).responseStream) signal.throwIfAborted();
      if (handler.endless || handler.reportsProgress) await send(reply);
      else held = reply;
    }
    await intercept(machine, { ...call, when: "after" });
    if (held) await send(held);
  } catch (error) {
    const routine = name === "GetResource" && error instanceof Refusal && error.code === "NOT_FOUND";
    if (error instanceof Refusal && !routine) machine.record({ type: "refused", call: name, code: error.code });
    throw error;
  }
}

async function intercept(machine: Machine, intercepted: InterceptedCall): Promise<void> {
  const { call, when } = intercepted;
  let cut = takeCut(machine, intercepted);
  for (const interceptor of [...machine.world.interceptors]) {
    const verdict = await interceptor(intercepted);
    if (verdict === "cut") cut = true;
    else if (typeof verdict === "object") throw new Refusal(verdict.code, verdict.message);
  }
  if (!cut) return;
  machine.record({ type: "cut", call, when });
  throw new ConnectionCut();
}

function takeCut(machine: Machine, { call, when }: InterceptedCall): boolean {
  const { cut } = machine.faults;
  if (cut?.call !== call || cut.when !== when) return false;
  const times = (cut.times ?? 1) - 1;
  machine.faults = { ...machine.faults, cut: times > 0 ? { ...cut, times } : undefined };
  return true;
}

function authorize(name: CallName, handler: Handler<CallName>, { machine, roles }: Caller): void {
  const { config } = machine;
  if (handler.needs && !machine.release[handler.needs]) {
    throw new Refusal("UNIMPLEMENTED", `unknown service ${methodOf(name).path.split("/")[1]}`);
  }
  if (!config && handler.inMaintenance) return;
  if (!config && !machine.release.oneApiServer)
    throw new Refusal("UNIMPLEMENTED", "API is not implemented in maintenance mode");
  if (!handler.roles.some((role) => roles.includes(role))) throw new Refusal("PERMISSION_DENIED", "not authorized");
  if (handler.controlPlaneOnly && !config?.controlPlane) {
    throw new Refusal("UNIMPLEMENTED", `${handler.controlPlaneOnly} is only available on control plane nodes`);
  }
}
