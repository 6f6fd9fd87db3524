import type { IncomingMessage } from "node:http";
import https from "node:https";
import { text as readText } from "node:stream/consumers";
import { ConfigError } from "../../core/problem";
import { hasStatus, KubernetesError } from "./error";
import { type Access, type KubeconfigSource, loadKubeconfig } from "./kubeconfig";

/** The name under which the API server records our writes. */
export const FIELD_MANAGER = "talos-fleet";

export interface ConnectOptions {
  /** An `https://` address to use in place of the kubeconfig's. */
  server?: string;
  /** The deadline of each request. Default: 30 s. */
  requestTimeoutMs?: number;
}

export interface RequestOptions {
  body?: unknown;
  contentType?: string;
  query?: Record<string, string | undefined>;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface WatchEvent<T> {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: T;
}

interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string; message?: string }[] };
}

interface Page<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

const WATCH_SECONDS = 60;

/** Reads the kubeconfig. It contacts nothing: the first request does. Close the client when done. */
export async function connectKubernetes(source: KubeconfigSource, options: ConnectOptions = {}) {
  return new KubernetesClient(await loadKubeconfig(source, options.server), options.requestTimeoutMs ?? 30_000);
}

/**
 * Plain JSON over the official client's kubeconfig handling. Its generated API classes are not used: they open a
 * connection for each request, have no deadline, and put headers and bodies into their errors.
 */
export class KubernetesClient {
  readonly #access: Access;
  readonly #timeoutMs: number;
  readonly #agent = new https.Agent({ keepAlive: true });

  constructor(access: Access, timeoutMs: number) {
    this.#access = access;
    this.#timeoutMs = timeoutMs;
  }

  get server(): string {
    return this.#access.server.origin;
  }

  async request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const query = method === "GET" ? options.query : { fieldManager: FIELD_MANAGER, ...options.query };
    return this.#exchange(method, path, { ...options, query }, async (response) => {
      const text = await readText(response);
      return (response.headers["content-type"]?.includes("json") ? JSON.parse(text) : text) as T;
    });
  }

  /** The object, or undefined when there is none. */
  async find<T>(path: string, options?: RequestOptions): Promise<T | undefined> {
    try {
      return await this.request<T>("GET", path, options);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** A whole collection as it was at one moment, which `version` names. */
  async list<T>(path: string, options: RequestOptions = {}): Promise<{ items: T[]; version: string }> {
    const items: T[] = [];
    for (let next: string | undefined; ;) {
      const query = { ...options.query, limit: "500", continue: next };
      const page: Page<T> = await this.request("GET", path, { ...options, query });
      items.push(...(page.items ?? []));
      next = page.metadata.continue;
      if (!next) return { items, version: page.metadata.resourceVersion };
    }
  }

  /** Applies a JSON merge patch. */
  patch<T>(path: string, body: object, options?: RequestOptions): Promise<T> {
    return this.request("PATCH", path, { ...options, body, contentType: "application/merge-patch+json" });
  }

  /** Reports changes since `version` until the server ends the watch, which it is asked to do after a minute. */
  watch<T>(path: string, version: string, onEvent: (event: WatchEvent<T>) => void, signal: AbortSignal): Promise<void> {
    const query = {
      watch: "true",
      resourceVersion: version,
      allowWatchBookmarks: "true",
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const timeoutMs = WATCH_SECONDS * 1000 + this.#timeoutMs;
    return this.#exchange("GET", path, { query, signal, timeoutMs }, async (response) => {
      let rest = "";
      for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop()!;
        for (const line of lines) {
          const event = JSON.parse(line) as WatchEvent<T> | { type: "ERROR"; object: Status };
          if (event.type === "ERROR") throw this.#refusal(`watch ${path}`, event.object);
          onEvent(event);
        }
      }
    });
  }

  close(): void {
    this.#agent.destroy();
  }

  async #exchange<T>(
    method: string,
    path: string,
    options: RequestOptions,
    read: (response: IncomingMessage) => Promise<T>,
  ): Promise<T> {
    const timeoutMs = options.timeoutMs ?? this.#timeoutMs;
    const abort = new AbortController();
    const cancel = () => abort.abort("cancelled");
    const timer = setTimeout(() => abort.abort(`no answer in ${timeoutMs / 1000}s`), timeoutMs);
    options.signal?.addEventListener("abort", cancel);
    if (options.signal?.aborted) cancel();
    try {
      const response = await this.#send(method, path, options, abort.signal);
      const code = response.statusCode!;
      if (code < 300) return await read(response);
      throw this.#refusal(`${method} ${path}`, { ...parseStatus(await readText(response)), code });
    } catch (error) {
      if (error instanceof KubernetesError || error instanceof ConfigError) throw error;
      const reason = abort.signal.aborted ? String(abort.signal.reason) : describeFailure(error);
      throw new KubernetesError(`Kubernetes API at ${this.server}: ${method} ${path}: ${reason}`);
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener("abort", cancel);
    }
  }

  #send(method: string, path: string, options: RequestOptions, signal: AbortSignal): Promise<IncomingMessage> {
    const { server, proxied } = this.#access;
    const url = new URL(server.origin + server.pathname.replace(/\/$/, "") + path);
    for (const [key, value] of Object.entries(options.query ?? {})) if (value) url.searchParams.set(key, value);
    const body = options.body === undefined ? "" : JSON.stringify(options.body);

    return new Promise((resolve, reject) => {
      // A credential plugin that hangs falls under the deadline too.
      signal.addEventListener("abort", () => reject(new Error("aborted")));
      const send = (credentials: https.RequestOptions) => {
        const headers = {
          ...credentials.headers,
          accept: "application/json",
          "user-agent": FIELD_MANAGER,
          "content-type": options.contentType ?? "application/json",
          "content-length": Buffer.byteLength(body),
        };
        const agent = proxied ? credentials.agent : this.#agent;
        https
          .request(url, { ...credentials, agent, method, headers, signal }, resolve)
          .on("error", reject)
          .end(body);
      };
      this.#access.credentials().then(send).catch(reject);
    });
  }

  #refusal(request: string, { code, reason, message, details }: Status): KubernetesError {
    const budgets = (details?.causes ?? []).filter((cause) => cause.reason === "DisruptionBudget");
    // The server's account of a bad Secret can quote its data.
    const quotesSecret = request.includes("/secrets") && code !== 403;
    const text = (quotesSecret ? reason : [message, ...budgets.map((cause) => cause.message)].join(" ")) || "refused";
    return new KubernetesError(`Kubernetes API at ${this.server}: ${request}: ${text} (HTTP ${code})`, code);
  }
}

/** Health endpoints answer in lines of text, of which `[-]` marks the failed checks. */
function parseStatus(text: string): Status {
  try {
    return { ...(JSON.parse(text) as Status) };
  } catch {
    return { message: text.match(/^\[-\]\S+ failed/gm)?.join(", ") };
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof SyntaxError) return "the answer is not JSON";
  const { message, code } = error as NodeJS.ErrnoException;
  return message || (code ?? "the connection failed");
}
