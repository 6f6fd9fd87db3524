import * as grpc from "@grpc/grpc-js";
import { formatAddress, parseAddress, TALOS_API_PORT } from "../../config/api-address";
import type { Channel } from "./channel";
import { Dialler } from "./dialler";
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
    return new Connection(node, endpoint ?? node, new Dialler(address, trust), defaults, true);
  }

  forNode(node: string): Connection {
    if (!this.dialler.trust.mutual) throw new TypeError("a node in maintenance mode forwards no calls");
    return new Connection(node, this.endpoint, this.dialler, this.defaults, false);
  }

  /** The replies to a call. On the wire, a unary call is a stream of one. */
  async *call<Name extends CallName>(
    name: Name,
    request: Request<Name>,
    { timeoutMs = this.defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal = this.defaults.signal }: CallOptions = {},
  ): AsyncGenerator<Reply<Name>> {
    const unusable = this.dialler.closed || signal?.aborted ? CLOSED : this.dialler.trust.checkSelf?.();
    if (unusable) throw this.error(name, unusable);

    const { path, requestSerialize, responseDeserialize } = methodOf(name);
    const deadline = Date.now() + Math.min(Math.max(timeoutMs, 1), LONGEST_TIMER_MS);
    const channel = this.dialler.acquire();
    const stream = channel.client.makeServerStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      this.headers(),
      { deadline },
    );
    // The stream's own iterator would drop the replies that it holds when the call fails.
    const ended = new Promise<grpc.StatusObject>((resolve) => stream.on("error", () => {}).once("status", resolve));
    const cancel = () => stream.cancel();
    signal?.addEventListener("abort", cancel);
    try {
      yield* drain<Reply<Name>>(stream, ended);
      const status = await ended;
      if (status.code === grpc.status.OK) return;
      const failure = this.dialler.closed || signal?.aborted ? CLOSED : explain(channel, status, timeoutMs);
      if (isSuspect(channel, failure)) this.dialler.retire(channel);
      throw this.error(name, failure);
    } finally {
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
