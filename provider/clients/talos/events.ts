import { type MachineStatus, RESOURCES } from "./resources";
import { messageOf, type WireEvent } from "./wire";

export type EventBody =
  | ({ type: "status" } & MachineStatus)
  | { type: "task"; task: string; action: "START" | "STOP" }
  /** `error` is how a failed upgrade, reset or reboot shows. */
  | { type: "sequence"; sequence: string; action: "NOOP" | "START" | "STOP"; error?: string };

/** `actorId` ties the event to the upgrade, reboot or reset that returned the same id. */
export type MachineEvent = EventBody & { id: string; actorId: string };

const PREFIX = "talos/runtime/";
const MESSAGES = { status: "machine.MachineStatusEvent", task: "machine.TaskEvent", sequence: "machine.SequenceEvent" };

const taskMessage = () => messageOf<{ task: string; action: "START" | "STOP" }>(MESSAGES.task);
const sequenceMessage = () =>
  messageOf<{ sequence: string; action: "NOOP" | "START" | "STOP"; error: { message: string } | null }>(
    MESSAGES.sequence,
  );

/** Undefined for the empty greeting that opens a stream, and for events of other types. */
export function decodeEvent({ data, id, actorId }: WireEvent): MachineEvent | undefined {
  switch (data?.type_url) {
    case PREFIX + MESSAGES.status:
      return { id, actorId, type: "status", ...RESOURCES.MachineStatus.decode(data.value) };
    case PREFIX + MESSAGES.task:
      return { id, actorId, type: "task", ...taskMessage().deserialize(data.value) };
    case PREFIX + MESSAGES.sequence: {
      const { error, ...sequence } = sequenceMessage().deserialize(data.value);
      return { id, actorId, type: "sequence", ...sequence, error: error?.message };
    }
    default:
      return undefined;
  }
}

export function encodeEvent({ id, actorId, ...event }: MachineEvent): WireEvent {
  return { id, actorId, data: { type_url: PREFIX + MESSAGES[event.type], value: encodeBody(event) } };
}

function encodeBody(event: EventBody): Buffer {
  if (event.type === "status") return RESOURCES.MachineStatus.encode(event);
  if (event.type === "task") return taskMessage().serialize(event);
  return sequenceMessage().serialize({ ...event, error: event.error ? { message: event.error } : null });
}
