import type { Readable } from "node:stream";
import * as grpc from "@grpc/grpc-js";
import { formatAddress, parseAddress, TALOS_API_PORT } from "../../config/api-address";
import { proxyFor } from "../proxy";
import type { Channel } from "./channel";
import { Dialler } from "./dialler";
import { explainStatus, type Failure, TalosError, type Target } from "./error";
import type { Trust } from "./trust";
import { type CallName, methodOf, type Reply, type Request, type Sent } from "./wire";

export interface CallOptions {
  /** The deadline of the call, the dial included. Default: the client's, which is 30 seconds unless set. */
  readonly timeoutMs?: number;
  /** Ends the call with the kind `closed`. */
  readonly signal?: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const CLOSED: Failure = { kind: "closed", code: "CANCELLED", reason: "the call was cancelled" };

type Stream = Readable & { cancel(): void };

/** Calls to one node. */
export class Connection {
  readonly target: Target;
  private readonly forwardTo?: string;

  private constructor(
    node: string,
    private readonly endpoint: string,
    private readonly dialler: Dialler,
    private readonly defaults: CallOptions,
    private readonly ownsDialler: boolean,
  ) {
    const address = parseAddress(node, "node");
    const direct = formatAddress(address) === formatAddress(dialler.address);
    this.target = direct ? { node } : { node, endpoint };
    // Talos adds its own port to the name. Only the simulator forwards to another.
    if (!direct) this.forwardTo = address.port === TALOS_API_PORT ? address.host : formatAddress(address);
  }

  static open({ node, endpoint }: Target, trust: Trust, defaults: CallOptions): Connection {
    const address = endpoint === undefined ? parseAddress(node, "node") : parseAddress(endpoint, "endpoint");
    return new Connection(node, endpoint ?? node, new Dialler(address, trust, proxyFor(address)), defaults, true);
  }

  forNode(node: string): Connection {
    if (!this.dialler.trust.mutual) throw new TypeError("a node in maintenance mode forwards no calls");
    return new Connection(node, this.endpoint, this.dialler, this.defaults, false);
  }

  /** The replies to a call. On the wire, a unary call is a stream of one. */
  call<Name extends CallName>(name: Name, request: Sent<Request<Name>>, options?: CallOptions) {
    return this.exchange(name, options, "call", (client) => this.send(client, name, request));
  }

  /** As `call`, for a stream of any length: `timeoutMs` limits each wait for a reply. */
  download<Name extends CallName>(name: Name, request: Sent<Request<Name>>, options?: CallOptions) {
    return this.exchange(name, options, "silence", (client) => this.send(client, name, request));
  }

  /** Sends a stream of any length, no faster than the node takes it. `timeoutMs` limits each stall. */
  async upload<Name extends CallName>(
    name: Name,
    requests: AsyncIterable<Sent<Request<Name>>>,
    options?: CallOptions,
  ): Promise<void> {
    const { path, requestSerialize, responseDeserialize } = methodOf(name);
    let unreadable: unknown;
    const replies = this.exchange(name, options, "silence", (client, progressed) => {
      const stream = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, this.headers());
      let ended = false;
      let wake = () => {};
      stream.on("drain", () => wake()).once("status", () => ((ended = true), wake()));
      const feed = async () => {
        for await (const request of requests) {
          if (!ended && !stream.write(request)) await new Promise<void>((resolve) => (wake = resolve));
          if (ended) return;
          progressed();
        }
        stream.end();
      };
      // Only a cancelled call tells the node that what it has is incomplete.
      feed().catch((error: unknown) => ((unreadable = error), stream.cancel()));
      return stream;
    });
    try {
      while (!(await replies.next()).done);
    } catch (error) {
      throw unreadable ?? error;
    }
  }

  private send<Name extends CallName>(client: grpc.Client, name: Name, request: Sent<Request<Name>>): Stream {
    const { path, requestSerialize, responseDeserialize } = methodOf(name);
    return client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, this.headers());
  }

  private async *exchange<Name extends CallName>(
    name: Name,
    { timeoutMs = this.defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal = this.defaults.signal }: CallOptions = {},
    limits: "call" | "silence",
    start: (client: grpc.Client, progressed: () => void) => Stream,
  ): AsyncGenerator<Reply<Name>> {
    const unusable = this.dialler.closed || signal?.aborted ? CLOSED : this.dialler.trust.checkSelf?.();
    if (unusable) throw this.error(name, unusable);

    const channel = this.dialler.acquire();
    const stream = start(channel.client, () => timer.refresh());
    // The stream's own iterator would drop the replies that it holds when the call fails.
    const ended = new Promise<grpc.StatusObject>((resolve) => stream.on("error", () => {}).once("status", resolve));
    const cancel = () => stream.cancel();
    let [late, callerIsBusy] = [false, false];
    const expire = () => {
      if (limits === "silence" && callerIsBusy) return;
      late = true;
      cancel();
    };
    const timer = setTimeout(expire, Math.min(Math.max(timeoutMs, 1), LONGEST_TIMER_MS));
    signal?.addEventListener("abort", cancel);
    try {
      for await (const reply of drain<Reply<Name>>(stream, ended)) {
        callerIsBusy = true;
        yield reply;
        callerIsBusy = false;
        if (limits === "silence") timer.refresh();
      }
      const status = await ended;
      if (status.code === grpc.status.OK) return;
      const outcome =
        late && status.code === grpc.status.CANCELLED ? { ...status, code: grpc.status.DEADLINE_EXCEEDED } : status;
      const failure = this.dialler.closed || signal?.aborted ? CLOSED : explain(channel, outcome, timeoutMs);
      if (isSuspect(channel, failure)) this.dialler.retire(channel);
      throw this.error(name, failure);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      cancel();
      this.dialler.release(channel);
    }
  }

  error(call: CallName, failure: Failure): TalosError {
    return new TalosError(this.target, call, failure);
  }

  close(): void {
    if (this.ownsDialler) this.dialler.close();
  }

  private headers(): grpc.Metadata {
    const headers = new grpc.Metadata();
    headers.set("runtime", "Talos");
    if (this.forwardTo) headers.set("node", this.forwardTo);
    return headers;
  }
}

/** Every reply that arrives before the call ends, however it ends. The node waits while the caller does not read. */
async function* drain<Item>(stream: Readable, ended: Promise<unknown>): AsyncGenerator<Item> {
  let done = false;
  let wake = () => {};
  stream.on("readable", () => wake());
  void ended.then(() =>
    setImmediate(() => {
      done = true;
      wake();
    }),
  );
  for (;;) {
    const item = stream.read() as Item | null;
    if (item !== null) yield item;
    else if (done) return;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
}

/** A refusal, or trouble behind an endpoint, says nothing against the channel itself. */
function isSuspect({ client }: Channel, { kind }: Failure): boolean {
  const ready = client.getChannel().getConnectivityState(false) === grpc.connectivityState.READY;
  return !ready || kind === "cut" || kind === "timeout" || kind === "rejected";
}

function explain(channel: Channel, { code, details }: grpc.StatusObject, timeoutMs: number): Failure {
  if (channel.failure) return channel.failure;
  if (code === grpc.status.DEADLINE_EXCEEDED) {
    const within = `within ${Math.round(timeoutMs / 100) / 10} s`;
    const failure = channel.connected
      ? ({ kind: "timeout", reason: `no answer ${within}` } as const)
      : ({ kind: "unreachable", reason: `no connection ${within}` } as const);
    return { ...failure, code: "DEADLINE_EXCEEDED" };
  }
  if (/^(No connection established|Name resolution failed)/.test(details)) {
    const cause = /Last error: (?:Error: )?(.*?)(?: \(\d{4}-.*?\))?(?:\. Resolution note:.*)?$/s.exec(details)?.[1];
    return { kind: "unreachable", reason: `cannot connect (${cause?.trim() || details})` };
  }
  return explainStatus(code, details);
}
