// Calls that end in a reboot, made safe against a connection that breaks in mid-call.
import { type TalosClient, TalosError } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import type { Sighting } from "../plan/sight";
import { NotYet, type Operation } from "./operation";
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

/** Waits until the machine is up in a later boot than `bootId`. `actorId` names a sequence whose failure ends the wait. */
export async function awaitReboot(
  operation: Operation,
  machine: Peer,
  bootId: string,
  actorId?: string,
): Promise<Sighting> {
  const client = operation.connect(machine);
  const failure = watchFailure(operation, client, actorId);
  return operation.until(`${label(machine)} to come back from its reboot`, async () => {
    if (failure()) throw new Error(`${label(machine)}: ${failure()}`);
    const sighting = await observe(operation, client);
    if (sighting.bootId === bootId) throw new NotYet("it has not rebooted yet");
    return sighting;
  });
}

/** Talos answers an upgrade or a reset at once, and tells of a failure only in its events. */
export function watchFailure(operation: Operation, client: TalosClient, actorId?: string): () => string | undefined {
  let failure: string | undefined;
  const watch = async () => {
    for await (const event of client.events({ tail: "all", actorId, timeoutMs: operation.timeoutMs })) {
      if (event.type === "sequence" && event.error) failure = `the ${event.sequence} failed: ${event.error}`;
    }
  };
  if (actorId) {
    // The stream ends with an error whenever the machine goes down.
    watch().catch((error: unknown) => {
      if (!(error instanceof TalosError)) failure = String(error);
    });
  }
  return () => failure;
}
