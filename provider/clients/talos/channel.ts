// One gRPC channel to one address. grpc-js can neither pin a key, nor say why a handshake failed, nor give up a
// pending dial, so the handshake and the address come from here, through its extension points.
import net from "node:net";
import tls from "node:tls";
import * as grpc from "@grpc/grpc-js";
import { type Address, formatAddress } from "../../config/api-address";
import { messageOf } from "../../core/problem";
import type { Failure } from "./error";
import type { Trust } from "./trust";
import { proxyAddress, tunnel } from "./tunnel";

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

const SCHEME = "talos-fleet";
const DIAL_OPTION = "talos-fleet.dial";

/** Hands grpc-js the options of `net.connect` as they are, so that their `signal` ends the dial. */
class DirectResolver implements grpc.experimental.Resolver {
  constructor(
    _target: grpc.experimental.GrpcUri,
    private readonly listener: grpc.experimental.ResolverListener,
    private readonly options: grpc.ChannelOptions,
  ) {}

  private resolved = false;

  static getDefaultAuthority(target: grpc.experimental.GrpcUri): string {
    return target.path;
  }

  updateResolution(): void {
    if (this.resolved) return;
    this.resolved = true;
    const endpoints = [{ addresses: [this.options[DIAL_OPTION] as Address] }];
    process.nextTick(() => this.listener(grpc.experimental.statusOrFromValue(endpoints), {}, null, ""));
  }

  destroy(): void {
    this.resolved = false;
  }
}

grpc.experimental.registerResolver(SCHEME, DirectResolver);

class HandshakeCredentials extends grpc.ChannelCredentials {
  constructor(
    private readonly mayDial: () => boolean,
    private readonly handshake: (socket: net.Socket) => Promise<tls.TLSSocket>,
  ) {
    super();
  }

  _isSecure(): boolean {
    return true;
  }

  _equals(other: grpc.ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(): grpc.experimental.SecureConnector {
    return {
      connect: async (socket) => ({ socket: await this.handshake(socket), secure: true }),
      // grpc-js dials again after a failure, even for a channel that is closed. This is its last stop before that.
      waitForReady: () => (this.mayDial() ? Promise.resolve() : Promise.reject(new Error("the channel is closed"))),
      getCallCredentials: () => grpc.CallCredentials.createEmpty(),
      destroy: () => {},
    };
  }
}

export class Channel {
  readonly client: grpc.Client;
  /** Why the handshake failed, when we ended it or the node sent an alert. */
  failure?: Failure;
  /** Whether a handshake was completed, and so a request may have left. */
  connected = false;
  private readonly closing = new AbortController();
  private closed = false;
  private socket?: tls.TLSSocket;

  constructor(
    private readonly address: Address,
    private readonly trust: Trust,
    private readonly proxy?: URL,
  ) {
    const { host, port } = proxy ? proxyAddress(proxy) : address;
    const credentials = new HandshakeCredentials(
      () => !this.closed,
      async (socket) => this.handshake(await this.throughProxy(socket)),
    );
    this.client = new grpc.Client(`${SCHEME}:${formatAddress(address)}`, credentials, {
      // TCP keep-alive finds a dead node during a long call. Talos would hang up on frequent HTTP/2 pings.
      [DIAL_OPTION]: { host, port, signal: this.closing.signal, keepAlive: true, keepAliveInitialDelay: 15_000 },
      "grpc.enable_http_proxy": 0,
      "grpc.use_local_subchannel_pool": 1,
      // Whether a call is safe to repeat is for the caller to say.
      "grpc.enable_retries": 0,
      "grpc.enable_channelz": 0,
      "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    });
  }

  private async throughProxy(socket: net.Socket): Promise<net.Socket> {
    // The abort that closes the socket is an error event, and grpc-js no longer listens for one.
    socket.on("error", () => {});
    if (!this.proxy) return socket;
    return tunnel(socket, this.proxy, this.address).catch((error: unknown) => {
      const reason = `the proxy ${this.proxy!.host} gives no connection (${messageOf(error)})`;
      this.failure = { kind: "unreachable", reason };
      throw error;
    });
  }

  /** grpc-js gets the socket only after `trust` has accepted the peer, so no byte of a request leaves before. */
  private handshake(plain: net.Socket): Promise<tls.TLSSocket> {
    const { host } = this.address;
    this.connected = false;
    return new Promise((resolve, reject) => {
      const socket = tls.connect({
        socket: plain,
        secureContext: this.trust.context,
        ALPNProtocols: ["h2"],
        // An IP address is no server name: Node 26 throws on one.
        servername: net.isIP(host) ? undefined : host.replace(/\.$/, ""),
        rejectUnauthorized: false,
        checkServerIdentity: () => undefined,
      });
      this.socket = socket;
      socket.on("error", (error: NodeJS.ErrnoException) => {
        this.failure ??= explainTlsError(error);
        reject(error);
      });
      socket.once("close", () => reject(new Error("the connection closed during the TLS handshake")));
      socket.once("secureConnect", () => {
        this.failure = this.trust.check(socket, host);
        if (this.failure) return void socket.destroy();
        this.connected = true;
        resolve(socket);
      });
    });
  }

  /** Leaves no socket. One that sends nothing keeps a node's API down for two minutes after its first config. */
  close(): void {
    this.closed = true;
    this.client.close();
    this.socket?.destroy();
    // Node connects in spite of a signal that is already aborted, so a dial that is just beginning gets to begin.
    setImmediate(() => this.closing.abort());
  }
}

function explainTlsError({ code = "" }: NodeJS.ErrnoException): Failure | undefined {
  const alert = /ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA|ACCESS_DENIED)$/.exec(code)?.[1];
  if (alert) {
    const hint = alert.includes("EXPIRED") ? "; compare the node's clock with ours" : "";
    const words = alert.toLowerCase().replaceAll("_", " ");
    return { kind: "rejected", reason: `the node does not accept our certificate (${words})${hint}` };
  }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code)) {
    return { kind: "unreachable", reason: "what listens there does not speak TLS, so it is not the Talos API" };
  }
  return undefined;
}
