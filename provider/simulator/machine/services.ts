// What has happened to each service during one boot.
import type { Service } from "../../clients/talos/types";

/** As many as Talos sends. */
const MAX_EVENTS = 64;

export interface History {
  readonly events: { state: string; message: string; time: number }[];
  healthy?: boolean;
  lastChange: number;
}

export class ServiceLog {
  private readonly histories = new Map<string, History>();

  /** Notes the state that a service is in at the time `now`, and returns all that is known of it. */
  note({ id, state, healthy, lastMessage }: Service, now: number): History {
    const history = this.histories.get(id) ?? { events: [], healthy, lastChange: now };
    this.histories.set(id, history);
    const message = state === "Running" && healthy === false ? `Health check failed: ${lastMessage}` : lastMessage;
    const last = history.events.at(-1);
    // Two changes never share a time, however fast the simulator runs.
    const time = Math.max(now, (last?.time ?? 0) + 1);
    if (last?.state !== state || last.message !== message) history.events.push({ state, message, time });
    if (history.healthy !== healthy) Object.assign(history, { healthy, lastChange: time });
    history.events.splice(0, history.events.length - MAX_EVENTS);
    return history;
  }
}
