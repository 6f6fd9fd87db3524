import { isTransient } from "../clients/kubernetes/error";
import { type Credentials, type TalosClient, TalosError, type Target } from "../clients/talos";
import { fromBase64 } from "../config/base64";
import { printable } from "../config/diff";
import type { Config } from "../config/document";
import { Secrecy } from "../config/redact";
import { messageOf } from "../core/problem";
import type { Access } from "./access";
import type { Environment } from "./environment";
import type { Session } from "./session";

/** Thrown inside `until`: what is still in the way. */
export class NotYet extends Error {
  /** `fix` is told only if the wait times out. */
  constructor(
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

/** Thrown by `until` at its deadline. */
export class TimedOut extends Error {}

/** In seconds. A refresh asks each machine once, and does not wait for one that is down. */
export const REFRESH_TIMEOUT = 10;

const CALL_TIMEOUT_MS = 30_000;
const PROGRESS_INTERVAL_MS = 30_000;
/** How long a wrong certificate may last: a node that is booting issues its own anew as it gains addresses. */
const CERTIFICATE_GRACE_MS = 10_000;

/** One look, create, update, refresh or delete: its connections, its waits, and all that it says. */
export class Operation {
  private readonly clients = new Map<string, TalosClient>();
  private readonly resources: { close(): void }[] = [];
  readonly hashKey: string;
  readonly secrecy: Secrecy;
  readonly kubernetesEndpoint?: string;
  private readonly hidden: Secrecy;
  private readonly quotable = new Set<Config>();

  private constructor(
    readonly session: Session,
    access: Access,
    /** By the certificate of their CA. The issuing one's come first. */
    private readonly credentials: ReadonlyMap<string, Credentials>,
    readonly timeoutMs: number,
  ) {
    this.hashKey = access.hashKey;
    this.kubernetesEndpoint = access.kubernetesEndpoint;
    this.secrecy = Secrecy.fromStored(access.secrecy);
    this.hidden = Secrecy.of(access.hidden.map((value) => ({ path: ["node"], value })));
  }

  /** `timeout` limits each wait, in seconds. No secret leaves in an error. */
  static async run<T>(
    session: Session,
    access: Access,
    timeout: number,
    work: (operation: Operation) => Promise<T>,
  ): Promise<T> {
    const operation = new Operation(session, access, await credentialsOf(session, access), timeout * 1000);
    try {
      return await work(operation);
    } catch (error) {
      throw new Error(operation.scrub(messageOf(error)));
    } finally {
      for (const resource of operation.resources) resource.close();
    }
  }

  get environment(): Environment {
    return this.session.environment;
  }

  /** Call it before starting on a machine. One that is half changed is finished first. */
  stopIfCancelled(): void {
    if (this.environment.isCancelled()) throw new Error("the run was cancelled, so no further machine is changed");
  }

  /** Talos may quote this config in its replies. */
  protect(config: Config): void {
    this.quotable.add(config);
  }

  private scrub(text: string): string {
    const all = [this.hidden, this.secrecy, ...[...this.quotable].map((config) => this.secrecy.including(config))];
    return all.reduce((scrubbed, secrecy) => secrecy.scrub(scrubbed), text).replace(/.+/g, printable);
  }

  /** Closes `resource` when the operation ends. */
  own<T extends { close(): void }>(resource: T): T {
    this.resources.push(resource);
    return resource;
  }

  /** A mutual TLS client, which outlives the machine's reboots. */
  connect({ node, endpoint }: Target): TalosClient {
    const ca = this.clientCaOf({ node, endpoint });
    const key = `${node} ${endpoint} ${ca}`;
    const client =
      this.clients.get(key) ??
      this.own(this.environment.connect({ node, endpoint }, this.credentials.get(ca)!, this.callOptions));
    this.clients.set(key, client);
    return client;
  }

  private clientCaOf({ node, endpoint }: Target): string {
    const known = this.session.clientCas.get(endpoint ?? node);
    return known !== undefined && this.credentials.has(known) ? known : [...this.credentials.keys()][0]!;
  }

  /** Asks as a client of each CA in turn, until the machine accepts one. `connect` then stays with that one. */
  async asAcceptedClient<T>(target: Target, ask: (client: TalosClient) => Promise<T>): Promise<T> {
    const first = this.clientCaOf(target);
    const others = [...this.credentials.keys()].filter((ca) => ca !== first);
    for (;;) {
      try {
        return await ask(this.connect(target));
      } catch (error) {
        const next = others.shift();
        if (!(error instanceof TalosError && error.kind === "rejected") || next === undefined) throw error;
        this.session.clientCas.set(target.endpoint ?? target.node, next);
      }
    }
  }

  /** Ends the Talos connections, so that `connect` dials anew. */
  disconnect(): void {
    for (const client of this.clients.values()) client.close();
    this.clients.clear();
  }

  get callOptions() {
    return { timeoutMs: Math.min(this.timeoutMs, CALL_TIMEOUT_MS) };
  }

  /** For a wait of the Kubernetes client, so that it too says what it is waiting for. */
  kubernetesWait(timeoutMs = this.timeoutMs) {
    let reported = this.environment.now();
    const onWait = (obstacle: string) => {
      if (this.environment.now() - reported < PROGRESS_INTERVAL_MS) return;
      reported = this.environment.now();
      this.say(obstacle);
    };
    return { timeoutMs, onWait };
  }

  warn(message: string): void {
    this.say(`warning: ${message}`);
  }

  say(message: string): void {
    this.environment.say(this.scrub(message));
  }

  /**
   * Repeats `attempt` while it throws `NotYet`, or an error that time may mend. `goal` completes "waiting for",
   * and names the machine.
   */
  async until<T>(goal: string, attempt: () => Promise<T>, timeoutMs = this.timeoutMs): Promise<T> {
    const start = this.environment.now();
    let [reported, lastMendable] = [0, 0];
    for (let delay = 50; ; delay = Math.min(delay * 1.5, 2000)) {
      const before = this.environment.now() - start;
      try {
        return await attempt();
      } catch (error) {
        const waited = this.environment.now() - start;
        if (!isWrongCertificate(error)) lastMendable = waited;
        if (!mayMend(error) || before - lastMendable > CERTIFICATE_GRACE_MS) throw error;
        const wait = `${Math.round(waited / 1000)}s waiting for ${goal}`;
        if (waited >= timeoutMs) {
          const fix = error instanceof NotYet && error.fix ? `. Fix: ${error.fix}` : "";
          throw new TimedOut(`timed out after ${wait}: ${messageOf(error)}${fix}`, { cause: error });
        }
        if (waited - reported >= PROGRESS_INTERVAL_MS) {
          reported = waited;
          // Pulumi cuts a status line off at the terminal's width, so the cause goes first.
          this.say(`${error instanceof TalosError ? error.reason : messageOf(error)} (${wait})`);
        }
        await this.environment.sleep(Math.min(delay, timeoutMs - waited));
      }
    }
  }
}

async function credentialsOf(session: Session, { ca, otherCas = [] }: Access): Promise<Map<string, Credentials>> {
  const all = [ca, ...otherCas];
  const trusted = otherCas.length > 0 && { ca: all.map(({ crt }) => fromBase64(crt)) };
  const issuing = all.flatMap(({ crt, key }) =>
    key
      ? session.credentialsFor({ crt, key }).then((own) => [crt, trusted ? { ...own, ...trusted } : own] as const)
      : [],
  );
  return new Map(await Promise.all(issuing));
}

function isWrongCertificate(error: unknown): boolean {
  // Through an endpoint, a node that is still in maintenance mode looks like another cluster's.
  return (
    error instanceof TalosError && (error.kind === "name-mismatch" || (error.kind === "other-ca" && !error.endpoint))
  );
}

function mayMend(error: unknown): boolean {
  if (!(error instanceof TalosError)) return error instanceof NotYet || isTransient(error);
  if (error.kind === "refused") return !["INVALID_ARGUMENT", "PERMISSION_DENIED", "UNIMPLEMENTED"].includes(error.code);
  return error.kind !== "fingerprint-mismatch" && error.kind !== "closed";
}

/** The answer, or undefined when the machine gives none. */
export async function ifAnswered<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof TalosError) return undefined;
    throw error;
  }
}
