// Wiping a machine back to maintenance mode.
import { findDocument } from "../config/document";
import { label, type Peer } from "../plan/peer";
import type { Identity } from "../plan/sight";
import { look } from "./look";
import { NotYet, type Operation, TimedOut } from "./operation";
import { watchFailure } from "./reboot";

export interface KnownMachine extends Peer {
  readonly identity: Identity;
  /** It had a config before we sent one. */
  readonly foundConfigured?: boolean;
}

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
  machine: KnownMachine,
  graceful: boolean,
): Promise<string | undefined> {
  const started = await operation.until(`${label(machine)} to start its reset`, async () => {
    // Asked before every try: after a call that was cut, anything may be at the address.
    const found = await look(operation, machine);
    if (found.state === "blank" || found.identity.nodeId !== machine.identity.nodeId) return undefined;
    const { active, bootId } = found;
    const etcd = findDocument(active, "VolumeConfig/ETCD")?.provisioning ? ["ETCD"] : [];
    // After a reboot it would read its user data and join again, just before its VM is deleted.
    const reboot = !((machine.foundConfigured || found.mark?.foundConfigured) && found.isCloud);
    return {
      bootId,
      reboot,
      actorId: await operation.connect(machine).reset({ graceful, reboot, wipe: ["STATE", "EPHEMERAL", ...etcd] }),
    };
  });
  return started && awaitWiped(operation, machine, started);
}

async function awaitWiped(operation: Operation, machine: KnownMachine, { bootId, reboot, actorId }: Started) {
  const failure = watchFailure(operation, operation.connect(machine), actorId);
  let lastHeard = operation.environment.now();
  const attempt = async () => {
    if (failure()) return failure();
    const found = await look(operation, machine).catch(
      (error: unknown) => ({ state: error instanceof NotYet ? "busy" : "silent" }) as const,
    );
    if (found.state === "blank") return undefined;
    if (found.state === "silent") {
      if (
        operation.environment.now() - lastHeard <
        Math.min(reboot ? SILENCE_MS : POWER_OFF_MS, operation.timeoutMs / 2)
      )
        throw new NotYet("it does not answer");
      if (!reboot) return undefined;
      operation.warn(
        `${label(machine)} took its reset and went silent, but was not seen in maintenance mode at that address`,
      );
      return undefined;
    }
    lastHeard = operation.environment.now();
    if (found.state !== "configured" || found.bootId === bootId) throw new NotYet("it is still up");
    // A machine whose platform hands it a config comes back configured, but with a new identity.
    return found.identity.nodeId === machine.identity.nodeId ? "it rebooted without being wiped" : undefined;
  };
  return operation.until(`${label(machine)} to be wiped`, attempt).catch((error: unknown) => {
    if (error instanceof TimedOut) return error.message;
    throw error;
  });
}
