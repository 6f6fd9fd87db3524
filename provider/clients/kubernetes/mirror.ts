import type { KubernetesClient, WatchEvent } from "./client";
import { hasStatus } from "./error";
import type { KubernetesObject } from "./objects";
import { pause } from "./wait";

interface Listener {
  changed(): void;
  failed(error: unknown): void;
}

/** A local copy of a collection. It may lag, but is always the collection as it really was at some moment. */
export class Mirror<T extends KubernetesObject> {
  #objects?: Map<string, T>;
  #version?: string;

  constructor(
    private readonly client: KubernetesClient,
    private readonly path: string,
  ) {}

  /** Undefined until the first listing, and from a broken watch until the next. */
  get items(): T[] | undefined {
    return this.#objects && [...this.#objects.values()];
  }

  /** Keeps the copy current until `signal` aborts, through restarts of the API server. */
  async follow(listener: Listener, signal: AbortSignal): Promise<void> {
    const onEvent = (event: WatchEvent<T>) => {
      this.#apply(event);
      if (event.type !== "BOOKMARK") listener.changed();
    };
    for (let failures = 0; !signal.aborted; await pause(Math.min(100 * 2 ** failures, 3000), signal)) {
      try {
        if (!this.#objects) {
          const { items, version } = await this.client.list<T>(this.path, { signal });
          this.#objects = new Map(items.map((item) => [keyOf(item), item]));
          this.#version = version;
          listener.changed();
        }
        await this.client.watch(this.path, this.#version!, onEvent, signal);
        failures = 0;
      } catch (error) {
        this.#objects = undefined;
        failures++;
        const tooOld = hasStatus(error, 410);
        if (!signal.aborted && !tooOld) listener.failed(error);
      }
    }
  }

  #apply({ type, object }: WatchEvent<T>): void {
    this.#version = object.metadata.resourceVersion;
    if (type === "DELETED") this.#objects?.delete(keyOf(object));
    else if (type !== "BOOKMARK") this.#objects?.set(keyOf(object), object);
  }
}

const keyOf = ({ metadata }: KubernetesObject) => `${metadata.namespace ?? ""}/${metadata.name}`;
