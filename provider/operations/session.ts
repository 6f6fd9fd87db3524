import type { Credentials } from "../clients/talos";
import type { EncodedKeyPair } from "../config/secrets";
import { decodeKeyPair } from "../pki";
import { canonicalAddress, type Peer } from "../plan/peer";
import type { Sight } from "../plan/sight";
import type { Access } from "./access";
import type { Environment } from "./environment";

/** A client certificate lasts six hours, which must cover the longest operation that starts with it. */
const CREDENTIALS_REUSED_MS = 10 * 60_000;

/**
 * What the operations of one run of the engine share. Nothing here says what the user meant: it only makes them take
 * turns, spares them a second look, and gives them more reasons to leave a machine alone.
 */
export class Session {
  /** Whether the engine has checked a resource, which `pulumi destroy` never does. */
  hasProgram = false;
  /** Whether a create or an update has failed. Only with `--continue-on-error` do deletes follow that. */
  hasFailure = false;
  /** The canonical addresses of machines that a resource of this run has claimed or let go. No delete wipes them. */
  readonly spared = new Set<string>();
  /** The looks that a Cluster's Claim has taken for its other resources, by the Cluster's run and the address. */
  readonly looks = new Map<string, Sight>();
  /** The runs of the Clusters whose Kubernetes API did not answer a check, so that no other check waits for it. */
  readonly silentApis = new Set<string>();
  /** In a rotation: by a dialled address, the CA whose clients are to be tried there first. */
  readonly clientCas = new Map<string, string>();
  /** In a refresh: by a cluster's hash key, what its Claim knows of CAs that a node's state may not have yet. */
  readonly claimedCas = new Map<string, Pick<Access, "ca" | "otherCas">>();
  private readonly credentials = new Map<string, { issuedAt: number; issuing: Promise<Credentials> }>();
  private readonly queues = new Map<string, Promise<unknown>>();
  private readonly jobs = new Map<string, Promise<boolean>>();
  private readonly answered = new Map<string, Map<string, Peer & { controlPlane: boolean }>>();

  constructor(readonly environment: Environment) {}

  credentialsFor(ca: EncodedKeyPair): Promise<Credentials> {
    const now = this.environment.now();
    const known = this.credentials.get(ca.crt);
    if (known && now - known.issuedAt < CREDENTIALS_REUSED_MS) return known.issuing;
    const issuing = this.environment.issueCredentials(decodeKeyPair(ca));
    this.credentials.set(ca.crt, { issuedAt: now, issuing });
    return issuing;
  }

  /** Runs `work` once no other work is in flight on this cluster's control planes. */
  inTurn<T>(cluster: string, work: () => Promise<T>): Promise<T> {
    const result = (this.queues.get(cluster) ?? Promise.resolve()).then(work);
    this.queues.set(
      cluster,
      result.catch(() => undefined),
    );
    return result;
  }

  /** Runs `job` unless it was done, or has failed, earlier in this run. It returns false if it had nothing to do yet. */
  async once(key: string, job: () => Promise<boolean>): Promise<void> {
    const outcome = (this.jobs.get(key) ?? Promise.resolve(false)).then((isDone) => isDone || job());
    this.jobs.set(key, outcome);
    await outcome;
  }

  noteAnswer(cluster: string, machine: Peer & { controlPlane: boolean }): void {
    const machines = this.answered.get(cluster) ?? new Map<string, typeof machine>();
    this.answered.set(cluster, machines.set(canonicalAddress(machine.node), machine));
  }

  /** The machines of this cluster that have answered in this run. */
  machinesOf(cluster: string): (Peer & { controlPlane: boolean })[] {
    return [...(this.answered.get(cluster)?.values() ?? [])];
  }
}
