// Wiping a machine back to maintenance mode.
import { findDocument } from "../../config/document";
import { label } from "../access";
import { NotYet, type Operation, TimedOut } from "../operation";
import { look } from "./find";
import { watchFailure } from "./reboot";
import type { MachineState } from "./state";

/** A blank machine has lost its static address, and may never show at the old one. */
const SILENCE_MS = 90_000;

/** Returns why the reset failed, if it did. */
export async function reset(
  operation: Operation,
  machine: MachineState,
  graceful: boolean,
): Promise<string | undefined> {
  const started = await operation.until(`${label(machine)} to start its reset`, async () => {
    // Asked before every try: after a call that was cut, anything may be at the address.
    const found = await look(operation, machine);
    if (found === "blank" || found.sighting.identity.nodeId !== machine.identity.nodeId) return undefined;
    const { active, bootId } = found.sighting;
    const etcd = findDocument(active, "VolumeConfig/ETCD")?.provisioning ? ["ETCD"] : [];
    return {
      bootId,
      actorId: await found.client.reset({ graceful, reboot: true, wipe: ["STATE", "EPHEMERAL", ...etcd] }),
    };
  });
  return started && awaitWiped(operation, machine, started.bootId, started.actorId);
}

async function awaitWiped(operation: Operation, machine: MachineState, bootId: string, actorId: string) {
  const failure = watchFailure(operation, operation.connect(machine), actorId);
  let lastHeard = performance.now();
  const attempt = async () => {
    if (failure()) return failure();
    const found = await look(operation, machine).catch((error: unknown) =>
      error instanceof NotYet ? "busy" : "silent",
    );
    if (found === "blank") return undefined;
    if (found === "silent") {
      if (performance.now() - lastHeard < Math.min(SILENCE_MS, operation.timeoutMs / 2))
        throw new NotYet("it does not answer");
      operation.warn(
        `${label(machine)} took its reset and went silent, but was not seen in maintenance mode at that address`,
      );
      return undefined;
    }
    lastHeard = performance.now();
    if (found === "busy" || found.sighting.bootId === bootId) throw new NotYet("it is still up");
    // A machine whose platform hands it a config comes back configured, but with a new identity.
    return found.sighting.identity.nodeId === machine.identity.nodeId ? "it rebooted without being wiped" : undefined;
  };
  return operation.until(`${label(machine)} to be wiped`, attempt).catch((error: unknown) => {
    if (error instanceof TimedOut) return error.message;
    throw error;
  });
}
