// Wiping a machine back to maintenance mode.
import type { TalosClient } from "../clients/talos";
import type { ResetSettings } from "../plan/machine-inputs";
import { label, type Peer } from "../plan/peer";
import type { Identity } from "../plan/sight";
import { look } from "./look";
import { NotYet, type Operation, TimedOut } from "./operation";
import { type Sequence, startSequence, watchFailure } from "./reboot";

export interface KnownMachine extends Peer {
  readonly identity: Identity;
  /** It had a config before we sent one. */
  readonly foundConfigured?: boolean;
  readonly reset?: ResetSettings;
}

/** A blank machine has lost its static address, and may never show at the old one. */
const SILENCE_MS = 90_000;

/** A reset that fails reboots the machine, so one that is to power off must stay silent for longer than a boot. */
const POWER_OFF_MS = 45_000;

interface Started {
  readonly bootId: string;
  readonly reboot: boolean;
  readonly sequence: Sequence;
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
    const client = operation.connect(machine);
    const wipe = ["STATE", "EPHEMERAL", ...(await ownPartitions(client))] as const;
    // After a reboot it would read its user data and join again, just before its VM is deleted.
    const reboot =
      machine.reset?.reboot ?? !((machine.foundConfigured || found.mark?.foundConfigured) && found.isCloud);
    const sequence = await startSequence(client, () => client.reset({ graceful, reboot, wipe }));
    return { bootId: found.bootId, reboot, sequence };
  });
  return started && awaitWiped(operation, machine, started);
}

/** From Talos 1.14, what is otherwise a directory on EPHEMERAL may be a partition of its own. */
async function ownPartitions(client: TalosClient): Promise<string[]> {
  const volumes = (await client.volumes()) ?? [];
  return ["ETCD", "KUBELET", "CRI", "LOG"].filter((label) =>
    volumes.some(({ id, type, location }) => id === label && type !== "directory" && location !== ""),
  );
}

async function awaitWiped(operation: Operation, machine: KnownMachine, { bootId, reboot, sequence }: Started) {
  const failure = watchFailure(operation, operation.connect(machine), sequence);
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
