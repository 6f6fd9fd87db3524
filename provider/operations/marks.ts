// Writing the mark on a machine.
import { isRefusal } from "../clients/talos";
import { type Mark, MARK_KEY } from "../plan/mark";
import { label, type Peer } from "../plan/peer";
import type { Sighting } from "../plan/sight";
import type { Operation } from "./operation";

export type Owner = Pick<Mark, "stack" | "owner">;

/** The mark of one machine, which each write makes this owner's. */
export class Marker {
  private mark: Mark;
  private written?: string;
  private isWritable: boolean;

  constructor(
    private readonly operation: Operation,
    seen: Sighting,
    owner: Owner,
  ) {
    this.mark = { ...seen.mark, nodeId: seen.identity.nodeId, ...owner };
    this.written = JSON.stringify(seen.mark);
    this.isWritable = seen.canBeMarked;
  }

  /** `at` is where the machine answers now. A field that is undefined is removed. */
  async write(at: Peer, fields: Partial<Mark> = {}): Promise<void> {
    const { operation } = this;
    this.mark = { ...this.mark, ...fields };
    const text = JSON.stringify(this.mark);
    if (!this.isWritable || text === this.written) return;
    await operation.until(`${label(at)} to take its mark`, async () => {
      try {
        await operation.connect(at).writeMeta(MARK_KEY, text);
      } catch (error) {
        if (!isRefusal(error, "UNIMPLEMENTED", "FAILED_PRECONDITION")) throw error;
        this.isWritable = false;
        operation.warn(`${label(at)} cannot be marked, so no delete will wipe it: ${error.reason}`);
      }
    });
    this.written = text;
  }
}

/**
 * For the mark, before we change a part of the config that the machine has. What was our own work, perhaps unfinished,
 * must not look like a hand edit afterwards. A hand edit stays one.
 */
export function stillOurs(
  { mark, activeDigest, persistentDigest = activeDigest }: Sighting,
  digest: string,
): Partial<Mark> {
  const isOurs = [mark?.sending, ...(mark?.accepted ?? [])].includes(activeDigest);
  return isOurs ? { accepted: [...new Set([activeDigest, persistentDigest, digest])] } : {};
}

export function removeMark(operation: Operation, at: Peer): Promise<void> {
  return operation.until(`${label(at)} to give up its mark`, async () => {
    try {
      await operation.connect(at).deleteMeta(MARK_KEY);
    } catch (error) {
      if (!isRefusal(error, "NOT_FOUND")) throw error;
    }
  });
}
