import * as grpc from "@grpc/grpc-js";
import { type Address, formatAddress, parseAddress, TALOS_API_PORT } from "./address";
import { Channel } from "./channel";
import { explainStatus, type Failure, TalosError, type Target } from "./error";
import type { Trust } from "./trust";
import { type CallName, methodOf, type Reply, type Request } from "./wire";

export interface CallOptions {
  /** The deadline of the call, the dial included. Default: the client's, which is 30 seconds unless set. */
  readonly timeoutMs?: number;
  /** Ends the call with the kind `closed`. */
  readonly signal?: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const CLOSED: Failure = { kind: "closed", code: "CANCELLED", reason: "the call was cancelled" };

/** Calls to one node. A channel that failed is dropped, so the next call dials at once instead of backing off. */
export class Connection {
  readonly target: Target;
  private readonly address: Address;
  private readonly forwardTo?: string;
  private current?: Channel;
  /** The open channels, each with the number of its calls in flight. */
  private readonly channels = new Map<Channel, number>();
  private closed = false;

  constructor(
    { node, endpoint }: Target,
    private readonly trust: Trust,
    private readonly defaults: CallOptions,
  ) {
    const nodeAddress = parseAddress(node, "node");
    this.address = endpoint === undefined ? nodeAddress : parseAddress(endpoint, "endpoint");
    const direct = formatAddress(this.address) === formatAddress(nodeAddress);
    this.target = direct ? { node } : { node, endpoint };
    // Talos adds its own port to the name. Only the simulator forwards to another.
    if (!direct) this.forwardTo = nodeAddress.port === TALOS_API_PORT ? nodeAddress.host : formatAddress(nodeAddress);
  }

  /** The replies to a call. On the wire, a unary call is a stream of one. */
  async *call<Name extends CallName>(
    name: Name,
    request: Request<Name>,
    { timeoutMs = this.defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal = this.defaults.signal }: CallOptions = {},
  ): AsyncGenerator<Reply<Name>> {
    const unusable = this.closed || signal?.aborted ? CLOSED : this.trust.checkSelf?.();
    if (unusable) throw this.error(name, unusable);

    const { path, requestSerialize, responseDeserialize } = methodOf(name);
    const deadline = Date.now() + Math.min(Math.max(timeoutMs, 1), LONGEST_TIMER_MS);
    const channel = this.acquire();
    const stream = channel.client.makeServerStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      this.headers(),
      { deadline },
    );
    // An error event destroys the stream with the replies it still holds, so the status is read apart.
    const ended = new Promise<grpc.StatusObject>((resolve) => stream.on("error", () => {}).once("status", resolve));
    const cancel = () => stream.cancel();
    signal?.addEventListener("abort", cancel);
    try {
      yield* drain<Reply<Name>>(stream, ended);
      const status = await ended;
      if (status.code === grpc.status.OK) return;
      const failure = this.closed || signal?.aborted ? CLOSED : explain(channel, status, timeoutMs);
      if (failure.kind !== "refused" && this.current === channel) this.current = undefined;
      throw this.error(name, failure);
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancel();
      this.release(channel);
    }
  }

  error(call: CallName, failure: Failure): TalosError {
    return new TalosError(this.target, call, failure);
  }

  close(): void {
    this.closed = true;
    for (const channel of this.channels.keys()) channel.close();
    this.channels.clear();
  }

  private headers(): grpc.Metadata {
    const headers = new grpc.Metadata();
    headers.set("runtime", "Talos");
    if (this.forwardTo) headers.set("node", this.forwardTo);
    return headers;
  }

  private acquire(): Channel {
    this.current ??= new Channel(this.address, this.trust);
    this.channels.set(this.current, (this.channels.get(this.current) ?? 0) + 1);
    return this.current;
  }

  private release(channel: Channel): void {
    const calls = this.channels.get(channel);
    if (calls === undefined) return;
    if (calls > 1 || channel === this.current) return void this.channels.set(channel, calls - 1);
    this.channels.delete(channel);
    channel.close();
  }
}

/** Every reply that arrives before the call ends, however it ends. */
async function* drain<Item>(stream: grpc.ClientReadableStream<Item>, ended: Promise<unknown>): AsyncGenerator<Item> {
  const queue: Item[] = [];
  let done = false;
  let wake = () => {};
  stream.on("data", (item: Item) => {
    queue.push(item);
    wake();
  });
  void ended.then(() =>
    setImmediate(() => {
      done = true;
      wake();
    }),
  );
  while (queue.length > 0 || !done) {
    if (queue.length > 0) yield queue.shift()!;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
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
