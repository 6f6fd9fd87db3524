import type { Address } from "../../config/api-address";
import { Channel } from "./channel";
import type { Trust } from "./trust";

/** The channels to one address. One that failed is retired, so the next call dials at once instead of backing off. */
export class Dialler {
  closed = false;
  private current?: Channel;
  /** The open channels, each with the number of its calls in flight. */
  private readonly channels = new Map<Channel, number>();

  constructor(
    readonly address: Address,
    readonly trust: Trust,
    private readonly proxy?: URL,
  ) {}

  acquire(): Channel {
    this.current ??= new Channel(this.address, this.trust, this.proxy);
    this.channels.set(this.current, (this.channels.get(this.current) ?? 0) + 1);
    return this.current;
  }

  /** The channel takes no more calls, and closes with its last. */
  retire(channel: Channel): void {
    if (this.current === channel) this.current = undefined;
  }

  release(channel: Channel): void {
    const calls = this.channels.get(channel);
    if (calls === undefined) return;
    if (calls > 1 || channel === this.current) return void this.channels.set(channel, calls - 1);
    this.channels.delete(channel);
    channel.close();
  }

  close(): void {
    this.closed = true;
    for (const channel of this.channels.keys()) channel.close();
    this.channels.clear();
  }
}
