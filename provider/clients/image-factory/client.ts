import { setTimeout } from "node:timers/promises";
import { ConfigError, messageOf } from "../../core/problem";
import { formatVersion, parseVersion } from "../../core/version";
import { type Answer, exchange } from "./http";

export interface Extension {
  /** Such as `siderolabs/iscsi-tools`. */
  readonly name: string;
  /** The image, with its tag. */
  readonly ref: string;
  readonly digest: string;
  readonly author: string;
  readonly description: string;
}

export interface Overlay {
  /** Such as `rpi_generic`. */
  readonly name: string;
  /** Such as `siderolabs/sbc-raspberrypi`. */
  readonly image: string;
  readonly ref: string;
  readonly digest: string;
}

/** It never holds the login or the factory's reply, which may quote a schematic with a secret in it. */
export class ImageFactoryError extends Error {
  override readonly name = "ImageFactoryError";

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export interface ImageFactoryOptions {
  /** The pauses between attempts. Default: five, half a minute in all. */
  readonly retryDelaysMs?: readonly number[];
}

const RETRY_DELAYS_MS = [1000, 2000, 4000, 8000, 15_000];
const TIMEOUT_MS = 60_000;
const MEANINGS: Readonly<Record<number, string>> = {
  400: "it does not accept this schematic, and may be too old for one of its fields",
  401: "it needs a login, or refused this one. Put it in the URL, as https://USER:PASSWORD@HOST or https://:TOKEN@HOST",
  402: "only the Enterprise edition does that",
  403: "the schematic's owner is not the user who is logged in",
};

export function withoutLogin(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//");
}

/** Every request is safe to repeat, and is repeated while the factory is unreachable, busy or failing. */
export class ImageFactory {
  /** For messages. */
  readonly label: string;
  readonly #url: string;
  readonly #retryDelaysMs: readonly number[];

  /** `url` may hold a login: `https://USER:PASSWORD@HOST`, or `https://:TOKEN@HOST` for a bearer token. */
  constructor(url: string, { retryDelaysMs = RETRY_DELAYS_MS }: ImageFactoryOptions = {}) {
    this.#url = url.replace(/\/+$/, "");
    this.#retryDelaysMs = retryDelaysMs;
    this.label = `the Image Factory at ${withoutLogin(this.#url)}`;
  }

  /** The releases that it builds, such as `v1.12.6`, prereleases included. */
  versions(): Promise<string[]> {
    return this.#list("list its releases", "/versions");
  }

  extensions(osVersion: string): Promise<Extension[]> {
    return this.#official("extensions", osVersion);
  }

  overlays(osVersion: string): Promise<Overlay[]> {
    return this.#official("overlays", osVersion);
  }

  /** Returns the id, and the schematic as the factory stored it. Older factories give only the id. */
  async register(schematic: string): Promise<{ id: string; schematic?: string }> {
    const action = "register the schematic";
    const reply = parseJson(await this.#request(action, "/schematics", schematic)) as { id?: unknown } | undefined;
    if (typeof reply?.id === "string") return reply as { id: string };
    throw this.#failure(action, "its answer is not an Image Factory's");
  }

  /** The YAML of a registered schematic, or undefined if there is none. */
  async schematic(id: string): Promise<string | undefined> {
    try {
      return await this.#request(`give the schematic ${id}`, `/schematics/${encodeURIComponent(id)}`);
    } catch (error) {
      if (error instanceof ImageFactoryError && error.status === 404) return undefined;
      throw error;
    }
  }

  async #official<T>(kind: "extensions" | "overlays", osVersion: string): Promise<T[]> {
    const tag = formatVersion(parseVersion(osVersion, "osVersion"));
    try {
      return await this.#list(`list the ${kind} of Talos ${tag}`, `/version/${tag}/${kind}/official`);
    } catch (error) {
      if (!(error instanceof ImageFactoryError) || error.status !== 404) throw error;
      throw new ImageFactoryError(`${this.label} does not have Talos ${tag}`, error.status);
    }
  }

  async #list<T>(action: string, path: string): Promise<T[]> {
    const list = parseJson(await this.#request(action, path));
    // Go writes an empty list as null.
    if (list === null || Array.isArray(list)) return (list ?? []) as T[];
    throw this.#failure(action, "its answer is not an Image Factory's");
  }

  async #request(action: string, path: string, body?: string): Promise<string> {
    for (let attempt = 0; ; attempt++) {
      const { status, text }: Partial<Answer> = await exchange(this.#url + path, body, TIMEOUT_MS).catch((error) => {
        if (error instanceof ConfigError) throw error;
        const { name, code = "the connection failed" } = error as NodeJS.ErrnoException;
        return { text: name === "AbortError" ? `no answer in ${TIMEOUT_MS / 1000}s` : messageOf(error) || code };
      });
      if (status !== undefined && status < 300) return text;
      const delay = this.#retryDelaysMs[attempt];
      if (delay !== undefined && (status === undefined || status === 429 || status >= 500)) {
        await setTimeout(delay);
        continue;
      }
      const why =
        status === undefined ? text : [`it answered HTTP ${status}`, MEANINGS[status]].filter(Boolean).join(": ");
      throw this.#failure(action, `${why}${attempt > 0 ? ` (tried ${attempt + 1} times)` : ""}`, status);
    }
  }

  #failure(action: string, why: string, status?: number): ImageFactoryError {
    return new ImageFactoryError(`${this.label} did not ${action}: ${why}`, status);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
