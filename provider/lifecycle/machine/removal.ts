// What the steps of a machine's removal share.
import { messageOf } from "../../core/problem";
import { label, type Peer } from "../access";
import type { Operation } from "../operation";
import type { MachineState } from "./state";

export interface Removal {
  readonly operation: Operation;
  readonly machine: MachineState;
  readonly alive: boolean;
  /** The other control planes. */
  readonly peers: readonly Peer[];
  readonly withKubernetes: boolean;
  /** The whole cluster is going, so only a failed reset is an error. */
  readonly teardown: boolean;
}

/** In a teardown there is nowhere left for pods to go, and no quorum to protect. */
const TEARDOWN_WAIT_MS = 15_000;

export const waitOf = ({ operation, teardown }: Removal) =>
  Math.min(operation.timeoutMs, teardown ? TEARDOWN_WAIT_MS : Infinity);

/** In a teardown, a failure is only a warning. */
export async function step<T>({ operation, machine, teardown }: Removal, failure: string, work: () => Promise<T>) {
  try {
    return await work();
  } catch (error) {
    if (!teardown) throw error;
    operation.warn(`${label(machine)}: ${failure}: ${messageOf(error)}`);
    return undefined;
  }
}
