// Finding out what is at an address, and whether it is the machine that the state knows.
import { probe, type TalosClient, TalosError, type Target } from "../../clients/talos";
import { label, type Peer } from "../access";
import { NotYet, type Operation, TimedOut } from "../operation";
import { identify, observe, type Sighting } from "./observe";
import type { MachineInputs, MachineState } from "./state";

export interface Configured {
  readonly client: TalosClient;
  readonly sighting: Sighting;
}

/** One look. Only the node itself can show that it is in maintenance mode: an endpoint cannot forward to it. */
export async function look(operation: Operation, target: Target): Promise<Configured | "blank"> {
  const client = operation.connect(target);
  try {
    return { client, sighting: await observe(operation, client) };
  } catch (error) {
    if (await isBlank(target, error)) return "blank";
    throw error;
  }
}

export async function isBlank({ node }: Target, error: unknown): Promise<boolean> {
  if (!(error instanceof TalosError)) return false;
  return error.endpoint ? (await probe(node)).state === "maintenance" : error.kind === "maintenance";
}

export const IS_IT_NEW = "If the machine was reset or replaced, say so with a new machineId";

/** Waits for the machine. With `known`, it must be that one, and configured. */
export function findMachine(operation: Operation, wanted: MachineInputs, known?: MachineState) {
  return operation.until(`${label(wanted)} to answer`, async () => {
    const found = await look(operation, wanted).catch((error: unknown) =>
      atOldAddress(operation, wanted, known, error),
    );
    if (!known) return found;
    if (found === "blank") {
      throw new Error(
        `${label(wanted)} was configured, but what answers there is in maintenance mode. That cannot be verified, ` +
          `so it was sent no secrets. ${IS_IT_NEW}`,
      );
    }
    if (!isSameMachine(found.sighting, known) && found.sighting.activeDigest !== wanted.digest) {
      throw new Error(`another machine of this cluster answers for ${label(wanted)}, and was left alone. ${IS_IT_NEW}`);
    }
    return found;
  });
}

/** A machine that was rebuilt from the same config has a new identity, and is as good as the old one. */
export function isSameMachine(sighting: Sighting, known: MachineState): boolean {
  return sighting.identity.nodeId === known.identity.nodeId || sighting.activeDigest === known.digest;
}

/** When the new config is what gives the machine its new address, the machine is still at the old one. */
async function atOldAddress(
  operation: Operation,
  wanted: MachineInputs,
  known: MachineState | undefined,
  error: unknown,
) {
  const mayMove = known && known.node !== wanted.node && known.digest !== wanted.digest;
  if (!mayMove || !(error instanceof TalosError && error.transient)) throw error;
  const found = await look(operation, known).catch(() => undefined);
  if (typeof found === "object" && found.sighting.identity.nodeId === known.identity.nodeId) return found;
  throw error;
}

/** How long a machine that is leaving the cluster may be silent before it counts as dead. */
const GRACE_MS = 20_000;

/** `gone`: something else is at the address. Without `nodeId`, any machine of the cluster counts as alive. */
export async function whereabouts(
  operation: Operation,
  peer: Peer,
  nodeId?: string,
): Promise<"alive" | "gone" | "silent"> {
  const attempt = async () => {
    try {
      const identity = await identify(operation.connect(peer));
      return nodeId === undefined || identity.nodeId === nodeId ? "alive" : "gone";
    } catch (error) {
      const foreign = error instanceof TalosError && error.kind === "other-ca";
      if (foreign || (await isBlank(peer, error))) return "gone";
      throw error instanceof TalosError && error.transient ? new NotYet(error.reason) : error;
    }
  };
  try {
    return await operation.until(`${label(peer)} to answer`, attempt, Math.min(operation.timeoutMs, GRACE_MS));
  } catch (error) {
    if (error instanceof TimedOut && error.cause instanceof NotYet) return "silent";
    throw error;
  }
}
