// Calls that end in a reboot, made safe against a connection that breaks in mid-call.
import { type TalosClient, TalosError } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import type { Sighting } from "../plan/sight";
import { BRIEFLY } from "./etcd";
import { ifAnswered, NotYet, type Operation } from "./operation";
import { observe } from "./look";

/**
 * Makes `call` once the machine takes it, unless the machine has left the boot `bootId` by then: a call that was
 * cut may have taken effect. Returns the call's result, if one arrived.
 */
export function callInBoot<T>(
  operation: Operation,
  goal: string,
  client: TalosClient,
  bootId: string,
  call: () => Promise<T>,
) {
  return operation.until(goal, async () => ((await observe(operation, client)).bootId === bootId ? call() : undefined));
}

/** An upgrade, a reboot or a reset that Talos runs in the background. */
export interface Sequence {
  readonly actorId: string;
  /** The last event before the request. Talos names no actor when it refuses a sequence as locked. */
  readonly after?: string;
}

/** `call` returns the actor id. */
export async function startSequence(client: TalosClient, call: () => Promise<string>): Promise<Sequence> {
  const after = await ifAnswered(client.lastEventId(BRIEFLY));
  return { after, actorId: await call() };
}

/** Waits until the machine is up in a later boot than `bootId`. A failure of `sequence` ends the wait. */
export async function awaitReboot(
  operation: Operation,
  machine: Peer,
  bootId: string,
  sequence?: Sequence,
): Promise<Sighting> {
  const client = operation.connect(machine);
  const failure = watchFailure(operation, client, sequence);
  return operation.until(`${label(machine)} to come back from its reboot`, async () => {
    if (failure()) throw new Error(`${label(machine)}: ${failure()}`);
    const sighting = await observe(operation, client);
    if (sighting.bootId === bootId) throw new NotYet("it has not rebooted yet");
    return sighting;
  });
}

/** Talos answers an upgrade or a reset at once, and tells of a failure only in its events. */
export function watchFailure(operation: Operation, client: TalosClient, sequence?: Sequence): () => string | undefined {
  let failure: string | undefined;
  const watch = async () => {
    for await (const event of client.events({ tail: "all", ...sequence, timeoutMs: operation.timeoutMs })) {
      if (event.type !== "sequence" || !event.error) continue;
      failure = event.locked
        ? `Talos did not start the ${event.sequence}, since it is locked by another sequence. Run the command again once that has ended`
        : `the ${event.sequence} failed: ${event.error}`;
    }
  };
  if (sequence) {
    // The stream ends with an error whenever the machine goes down.
    watch().catch((error: unknown) => {
      if (!(error instanceof TalosError)) failure = String(error);
    });
  }
  return () => failure;
}
