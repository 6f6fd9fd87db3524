// All that an operation needs from outside its process.
import { setTimeout } from "node:timers/promises";
import {
  type CallOptions,
  type Credentials,
  issueCredentials,
  type Probe,
  probe,
  TalosClient,
  type Target,
} from "../clients/talos";
import type { KeyPair } from "../pki";

export interface Environment {
  issueCredentials(osCa: KeyPair): Promise<Credentials>;
  connect(target: Target, credentials: Credentials, defaults: CallOptions): TalosClient;
  connectInMaintenance(target: { node: string; fingerprint?: string }, defaults: CallOptions): TalosClient;
  probe(node: string, options: CallOptions): Promise<Probe>;
  /** Milliseconds on a clock that only moves forward. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Shows a line to the user. It holds no secret. */
  say(line: string): void;
  /** Whether the user has asked the run to stop. */
  isCancelled(): boolean;
}

/** Real machines and real time. The host knows how to reach the user. */
export function realEnvironment(host: Pick<Environment, "say" | "isCancelled">): Environment {
  return {
    issueCredentials,
    connect: (target, credentials, defaults) => TalosClient.connect(target, credentials, defaults),
    connectInMaintenance: (target, defaults) => TalosClient.maintenance(target, defaults),
    probe,
    now: () => performance.now(),
    sleep: (milliseconds) => setTimeout(milliseconds),
    ...host,
  };
}
