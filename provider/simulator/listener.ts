// A node's port: TCP, TLS, and who is on the other end.
import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { setImmediate } from "node:timers/promises";
import * as tls from "node:tls";
import * as grpc from "@grpc/grpc-js";
import { MAX_MESSAGE_BYTES } from "../clients/talos/channel";
import { describeLapse, isIssuedBy } from "../clients/talos/trust";
import type { CallName } from "../clients/talos/wire";
import { ConfigError } from "../core/problem";
import { pause } from "../clients/kubernetes/wait";
import { issueCertificate, type KeyPair, tlsKey } from "../pki";
import { DAY_MS, type Machine } from "./machine/machine";
import { registerCalls } from "./server";
import { lifetime } from "./world";

export const LOOPBACK = "127.0.0.1";

const CLIENT_AUTH = "1.3.6.1.5.5.7.3.2";
/** How long a reply that is on its way may hold up the end of its connection. */
const LINGER_MS = 500;

/** One client's connection. */
export interface Peer {
  readonly machine: Machine;
  readonly socket: tls.TLSSocket;
  readonly roles: readonly string[];
  /** Why the client's certificate is not accepted. */
  readonly rejection?: string;
  /** Aborts when the node drops its connections. */
  readonly dropped: AbortSignal;
  /** Each resolves when a reply has left. */
  readonly replies: Set<Promise<unknown>>;
}

export class Listener {
  machine!: Machine;
  readonly address: string;
  readonly calls: CallName[] = [];
  connections = 0;
  private link = lifetime();
  private readonly sockets = new Map<net.Socket, Peer | undefined>();
  private readonly peers = new Map<number, Peer>();
  /** The connections that the API waits for before it opens again. */
  private readonly held = new Set<net.Socket>();
  private certificate?: { key: string; context: Promise<tls.SecureContext> };
  private grpc?: { server: grpc.Server; injector: grpc.ConnectionInjector };

  private constructor(private readonly server: net.Server) {
    this.address = `${LOOPBACK}:${(server.address() as net.AddressInfo).port}`;
    server.on("connection", (socket) => {
      this.accept(socket).catch((error: Error) => {
        socket.destroy();
        this.machine.record({ type: "error", message: `cannot serve TLS with the config's CA: ${error.message}` });
      });
    });
  }

  static async open(port = 0): Promise<Listener> {
    const server = net.createServer({ pauseOnConnect: true, noDelay: true }).listen(port, LOOPBACK);
    await once(server, "listening").catch((cause: NodeJS.ErrnoException) => {
      const reason = cause.code === "EADDRINUSE" ? "it is in use" : cause.message;
      throw new ConfigError([{ message: `cannot listen on ${LOOPBACK}:${port}: ${reason}` }], { cause });
    });
    return new Listener(server);
  }

  /** Aborts when the connections that are open now are dropped. */
  get dropped(): AbortSignal {
    return this.link.signal;
  }

  /** As when the API's server ends: calls in flight break, except that finished replies still get out. */
  dropConnections(): void {
    this.link.abort();
    this.link = lifetime();
    for (const [socket, peer] of this.sockets) {
      if (peer) void closeAfterReplies(peer);
      else if (!this.held.has(socket)) socket.destroy();
    }
  }

  /** Resolves once the connections that are in their handshake now have closed, at the latest after `limitMs`. */
  holdHandshakes(limitMs: number, ended: AbortSignal): Promise<void> | undefined {
    const sockets = [...this.sockets].flatMap(([socket, peer]) => (peer || socket.destroyed ? [] : [socket]));
    if (sockets.length === 0) return undefined;
    const closed = new AbortController();
    for (const socket of sockets) this.held.add(socket);
    void Promise.all(sockets.map((socket) => new Promise((resolve) => socket.once("close", resolve)))).then(() =>
      closed.abort(),
    );
    return pause(limitMs, AbortSignal.any([ended, closed.signal])).then(() => {
      for (const socket of sockets) this.held.delete(socket.destroy());
    });
  }

  async close(): Promise<void> {
    this.link.abort();
    for (const socket of this.sockets.keys()) socket.destroy();
    this.grpc?.server.forceShutdown();
    await new Promise((resolve) => this.server.close(resolve));
  }

  private async accept(plain: net.Socket): Promise<void> {
    const { machine, dropped } = this;
    const remotePort = plain.remotePort ?? 0;
    this.connections++;
    this.sockets.set(plain, undefined);
    plain.on("error", () => {});
    plain.once("close", () => {
      if (this.peers.get(remotePort) === this.sockets.get(plain)) this.peers.delete(remotePort);
      this.sockets.delete(plain);
    });
    if (machine.faults.unreachable === "hang" || machine.firewalled) return void plain.resume();
    // The port stays bound while the node is down, or another program might take it.
    if (machine.api === "none") return void plain.resetAndDestroy();

    const mutual = machine.api === "mutual";
    const secureContext = await this.secureContext();
    if (plain.destroyed) return;
    const options = { isServer: true, secureContext, ALPNProtocols: ["h2"] };
    const socket = new tls.TLSSocket(plain, { ...options, requestCert: mutual, rejectUnauthorized: mutual });
    socket.on("error", () => socket.destroy());
    socket.once("secure", () => {
      if (dropped.aborted) return void socket.destroy();
      const access = mutual ? authenticate(socket.getPeerX509Certificate(), machine) : { roles: ["os:reader"] };
      const peer = { machine, socket, dropped, replies: new Set<Promise<unknown>>(), ...access };
      this.sockets.set(plain, peer);
      this.peers.set(remotePort, peer);
      // HTTP/2 waits while this flag is set, and only a tls.Server clears it.
      this.injector().injectConnection(Object.assign(socket, { secureConnecting: false }));
    });
  }

  /** Made on first use, so that a node that nobody calls costs little. */
  private injector(): grpc.ConnectionInjector {
    if (!this.grpc) {
      const server = new grpc.Server({
        "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
        "grpc.enable_channelz": 0,
      });
      registerCalls(server, (remote) => this.peers.get(Number(remote.split(":").at(-1))));
      this.grpc = { server, injector: server.createConnectionInjector(grpc.ServerCredentials.createInsecure()) };
    }
    return this.grpc.injector;
  }

  /** The certificate is issued anew when its names, its CA or the hour on the node's clock have changed. */
  private secureContext(): Promise<tls.SecureContext> {
    const { boot, config, fqdn, hostname, ips, now } = this.machine;
    const sans = [...new Set([LOOPBACK, ...ips, hostname, fqdn, ...(config?.certSans ?? [])])];
    const key = JSON.stringify([boot?.id, config && [boot?.signer?.crt, sans, Math.floor(now / 3600_000)]]);
    if (this.certificate?.key !== key) {
      const validity = { notBefore: new Date(now - 10_000), notAfter: new Date(now + DAY_MS) };
      const pair = config
        ? issueCertificate(boot!.signer!, { usage: "server", commonName: fqdn, sans, ...validity })
        : Promise.resolve(boot!.maintenanceCertificate!);
      this.certificate = { key, context: pair.then(toContext) };
    }
    return this.certificate.context;
  }
}

function toContext({ crt, key }: KeyPair): tls.SecureContext {
  return tls.createSecureContext({ cert: crt, key: tlsKey(key), ca: [] });
}

async function closeAfterReplies({ socket, replies }: Peer): Promise<void> {
  const sent = new AbortController();
  void Promise.all(replies).then(() => sent.abort());
  await pause(LINGER_MS, sent.signal);
  // grpc-js is done with a reply a few turns of the event loop before HTTP/2 has written its trailers.
  for (let turn = 0; turn < 4; turn++) await setImmediate();
  socket.destroySoon();
}

/** Talos ends the handshake with an alert. Node cannot send one this late, so each call gets the alert's words. */
function authenticate(certificate: X509Certificate | undefined, machine: Machine): Pick<Peer, "roles" | "rejection"> {
  const reject = (alert: string) => ({ roles: [], rejection: `remote error: tls: ${alert}` });
  if (!certificate) return reject("certificate required");
  if (!isIssuedBy(certificate, machine.config?.acceptedCas ?? [])) return reject("unknown certificate authority");
  if (describeLapse(certificate, machine.now)) return reject("expired certificate");
  if (String(certificate.keyUsage) !== CLIENT_AUTH) return reject("bad certificate");
  return { roles: (certificate.subject ?? "").split(/\n| \+ /).flatMap((part) => /^O=(.*)/.exec(part)?.[1] ?? []) };
}
