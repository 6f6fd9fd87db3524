import { type MachineStatus, RESOURCES } from "./resources";
import type { MachineSequenceEvent, MachineTaskEvent } from "./messages";
import { messageOf, type Reply, type Sent } from "./wire";

export type EventBody =
  | ({ type: "status" } & MachineStatus)
  | { type: "task"; task: string; action: "START" | "STOP" }
  /** `error` is how a failed upgrade, reset or reboot shows. `locked`: it never began, as another sequence runs. */
  | { type: "sequence"; sequence: string; action: "NOOP" | "START" | "STOP"; error?: string; locked?: true };

/** `actorId` ties the event to the upgrade, reboot or reset that returned the same id. */
export type MachineEvent = EventBody & { id: string; actorId: string };

const PREFIX = "talos/runtime/";
const MESSAGES = { status: "machine.MachineStatusEvent", task: "machine.TaskEvent", sequence: "machine.SequenceEvent" };

const taskMessage = () => messageOf<MachineTaskEvent>(MESSAGES.task);
const sequenceMessage = () => messageOf<MachineSequenceEvent>(MESSAGES.sequence);

/** Undefined for the empty greeting that opens a stream, and for events of other types. */
export function decodeEvent({ data, id, actorId }: Reply<"Events">): MachineEvent | undefined {
  switch (data?.type_url) {
    case PREFIX + MESSAGES.status:
      return { id, actorId, type: "status", ...RESOURCES.MachineStatus.decode(data.value) };
    case PREFIX + MESSAGES.task:
      return { id, actorId, type: "task", ...taskMessage().deserialize(data.value) };
    case PREFIX + MESSAGES.sequence: {
      const { error, ...sequence } = sequenceMessage().deserialize(data.value);
      const locked = error?.code === "LOCKED" && { locked: true as const };
      return { id, actorId, type: "sequence", ...sequence, error: error?.message, ...locked };
    }
    default:
      return undefined;
  }
}

export function encodeEvent({ id, actorId, ...event }: MachineEvent): Sent<Reply<"Events">> {
  return { id, actorId, data: { type_url: PREFIX + MESSAGES[event.type], value: encodeBody(event) } };
}

function encodeBody(event: EventBody): Buffer {
  if (event.type === "status") return RESOURCES.MachineStatus.encode(event);
  if (event.type === "task") return taskMessage().serialize(event);
  const code = event.locked ? "LOCKED" : "FATAL";
  return sequenceMessage().serialize({ ...event, error: event.error ? { code, message: event.error } : null });
}
