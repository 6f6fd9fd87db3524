// Wiping a machine back to maintenance mode.
import { findDocument } from "../../config/document";
import { label } from "../access";
import { NotYet, type Operation, TimedOut } from "../operation";
import { look } from "./find";
import { watchFailure } from "./reboot";
import type { MachineState } from "./state";

/** A blank machine has lost its static address, and may never show at the old one. */
const SILENCE_MS = 90_000;

/** A reset that fails reboots the machine, so one that is to power off must stay silent for longer than a boot. */
const POWER_OFF_MS = 45_000;

interface Started {
  readonly bootId: string;
  readonly reboot: boolean;
  readonly actorId: string;
}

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
    // After a reboot it would read its user data and join again, just before its VM is deleted.
    const reboot = !(machine.foundConfigured && (await found.client.version()).mode === "cloud");
    return {
      bootId,
      reboot,
      actorId: await found.client.reset({ graceful, reboot, wipe: ["STATE", "EPHEMERAL", ...etcd] }),
    };
  });
  return started && awaitWiped(operation, machine, started);
}

async function awaitWiped(operation: Operation, machine: MachineState, { bootId, reboot, actorId }: Started) {
  const failure = watchFailure(operation, operation.connect(machine), actorId);
  let lastHeard = performance.now();
  const attempt = async () => {
    if (failure()) return failure();
    const found = await look(operation, machine).catch((error: unknown) =>
      error instanceof NotYet ? "busy" : "silent",
    );
    if (found === "blank") return undefined;
    if (found === "silent") {
      if (performance.now() - lastHeard < Math.min(reboot ? SILENCE_MS : POWER_OFF_MS, operation.timeoutMs / 2))
        throw new NotYet("it does not answer");
      if (!reboot) return undefined;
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
