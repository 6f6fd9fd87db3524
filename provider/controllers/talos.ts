import { type ControllerManagerConfig, parseAddress, TalosClient, TalosError } from "../clients/talos";
import { ConfigError } from "../core/problem";
import { parseTalosconfig, type TalosContext } from "../pki";
import type { LinkAddress } from "./decisions/addresses";
import type { MachineFacts } from "./decisions/machine";

/** Talos has no answer now, but may have one later. */
export class MachineUnavailableError extends Error {}

const CALL_TIMEOUT_MS = 10_000;

/** The current context, which must have an endpoint unless `override` gives some. */
export function readTalosconfig(text: string, sourceName: string, override: readonly string[] = []): TalosContext {
  const context = parseTalosconfig(text, { sourceName });
  const endpoints = override.length > 0 ? override : context.endpoints;
  if (endpoints.length === 0) {
    const message = `the context "${context.name}" has no endpoints`;
    throw new ConfigError([{ source: { name: sourceName }, message, fix: "list the control planes' addresses" }]);
  }
  for (const endpoint of endpoints) parseAddress(endpoint, "endpoints");
  return { ...context, endpoints };
}

/** Asks machines about themselves through a talosconfig's endpoints. The role `os:reader` is enough. */
export class TalosReader {
  readonly clusterName?: string;
  #context: TalosContext;
  /** One for each endpoint, shared by all the machines behind it. */
  readonly #clients = new Map<string, TalosClient>();
  #lastGood?: string;

  /** `load` is asked at each use, since Talos renews the talosconfig that it mounts into a pod. */
  constructor(private readonly load: () => TalosContext) {
    this.#context = load();
    this.clusterName = this.#context.cluster;
  }

  /** From the first of `ips` that answers. */
  machine(ips: readonly string[], signal: AbortSignal): Promise<MachineFacts> {
    return this.#ask(ips, async (client) => {
      const metadata = await client.platformMetadata({ signal });
      if (!metadata) throw new MachineUnavailableError(`node ${client.node} has no platform metadata yet`);
      const [system, links] = await Promise.all([
        client.systemInformation({ signal }),
        client.addressStatuses({ signal }),
      ]);
      return { ip: client.node, metadata, system, links };
    });
  }

  links(ips: readonly string[], signal: AbortSignal): Promise<LinkAddress[]> {
    return this.#ask(ips, (client) => client.addressStatuses({ signal }));
  }

  /** The pod and service subnets, from an endpoint's own config. */
  subnets(signal: AbortSignal): Promise<ControllerManagerConfig> {
    return this.#ask([undefined], async (client) => {
      const config = await client.controllerManagerConfig({ signal });
      if (config) return config;
      throw new MachineUnavailableError(`node ${client.node} has no control plane config to take the pod ranges from`);
    });
  }

  close(): void {
    for (const client of this.#clients.values()) client.close();
    this.#clients.clear();
  }

  /** An undefined node is the endpoint itself. */
  async #ask<T>(nodes: readonly (string | undefined)[], read: (client: TalosClient) => Promise<T>): Promise<T> {
    const context = this.load();
    if (context !== this.#context) this.close();
    this.#context = context;
    const endpoints = context.endpoints.toSorted((a, b) => Number(b === this.#lastGood) - Number(a === this.#lastGood));
    const failures: string[] = [];
    for (const node of nodes) {
      for (const endpoint of endpoints) {
        try {
          const result = await read(this.#connect(endpoint).forNode(node ?? endpoint));
          this.#lastGood = endpoint;
          return result;
        } catch (error) {
          if (!(error instanceof TalosError || error instanceof MachineUnavailableError)) throw error;
          failures.push(error.message);
        }
      }
    }
    throw new MachineUnavailableError(failures.join("; "));
  }

  #connect(endpoint: string): TalosClient {
    const client =
      this.#clients.get(endpoint) ??
      TalosClient.connect({ node: endpoint }, this.#context, { timeoutMs: CALL_TIMEOUT_MS });
    this.#clients.set(endpoint, client);
    return client;
  }
}
