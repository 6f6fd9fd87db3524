// The mark on a machine says whose it is and what was being done to it. It is a stored format, and anyone can read
// it while the machine is in maintenance mode, so it holds no secret.
import { isMapping } from "../core/value";

/** Talos leaves the META keys 0x0c to 0x0e to users, and Omni has taken 0x0c. */
export const MARK_KEY = 0x0e;

export interface Mark {
  /** META outlives a reset, so a mark counts only for the identity that it names. */
  readonly nodeId: string;
  /** `organization/project/stack`. Empty once the machine has been let go. */
  readonly stack: string;
  /** The id of the Claim or the ConfigApply that may wipe the machine. */
  readonly owner: string;
  /** The digest of the config that is on its way, from before the first change until the machine is healthy. */
  readonly sending?: string;
  /** The digests of the active and the stored config, as we last left them. */
  readonly accepted?: readonly string[];
  /** The Kubernetes control plane's images were changed ahead of the rest of the config. */
  readonly componentsMoved?: boolean;
  /** Its removal has begun: it may be cordoned, or out of etcd. */
  readonly leaving?: boolean;
  /** An upgrade that is due or under way. `armedIn` is the boot in which its installer may have run. */
  readonly upgrade?: { readonly image: string; readonly from: string; readonly armedIn?: string };
  /** The release of our last upgrade. A run that is killed at its end has not put that into the state. */
  readonly upgradedTo?: string;
  /** Its Node was ready before the change that is under way, so it must be ready again. */
  readonly wasReady?: boolean;
  /** The boot during which a change stays pending. */
  readonly pendingIn?: string;
  /** The digest of a config that Talos would not take without a reboot. */
  readonly needsReboot?: string;
  /** The machine had a config before we sent one, perhaps from its platform's user data. */
  readonly foundConfigured?: boolean;
}

/** `occupied`: the key holds a value that is someone else's. */
export function readMark(value: string | undefined, nodeId: string): Mark | "occupied" | undefined {
  if (!value) return undefined;
  let mark: unknown;
  try {
    mark = JSON.parse(value);
  } catch {
    return "occupied";
  }
  if (!isMapping(mark) || ![mark.nodeId, mark.stack, mark.owner].every((field) => typeof field === "string")) {
    return "occupied";
  }
  return mark.nodeId === nodeId ? (mark as unknown as Mark) : undefined;
}

/** Who is asking. */
export interface Claimant {
  readonly stack: string;
  /** Absent for a resource that has not marked its machine yet. */
  readonly owner?: string;
}

/** The owner decides, so a stack that was renamed keeps its machines. */
export function isOtherStacks(mark: Mark | undefined, { stack, owner }: Claimant): mark is Mark {
  return mark !== undefined && mark.owner !== owner && mark.stack !== "" && mark.stack !== stack;
}

export const isInterrupted = (mark: Mark | undefined) =>
  Boolean(mark?.sending || mark?.componentsMoved || mark?.leaving);
