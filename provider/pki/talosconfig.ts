import { parse, stringify } from "yaml";
import { fromBase64, toBase64 } from "../config/base64";
import { ConfigError } from "../config/problem";

/** One context of a talosconfig. `ca`, `crt` and `key` are PEM, the key with Talos's label. */
export interface TalosContext {
  readonly name: string;
  readonly endpoints: readonly string[];
  readonly nodes?: readonly string[];
  readonly ca: string;
  readonly crt: string;
  readonly key: string;
}

/** A talosconfig with this one context. */
export function formatTalosconfig({ name, endpoints, nodes, ca, crt, key }: TalosContext): string {
  const context = {
    endpoints,
    ...(nodes?.length ? { nodes } : {}),
    ca: toBase64(ca),
    crt: toBase64(crt),
    key: toBase64(key),
  };
  return stringify({ context: name, contexts: { [name]: context } }, { indent: 4, lineWidth: 0 });
}

/** Reads the named context, or else the file's current one. */
export function parseTalosconfig(text: string, options: { context?: string; sourceName?: string } = {}): TalosContext {
  const file = parse(text) as { context: string; contexts?: Record<string, TalosContext> };
  const name = options.context ?? file.context;
  const context = file.contexts?.[name];
  if (!context) throw new ConfigError([{ message: `the talosconfig has no context ${JSON.stringify(name)}` }]);
  const { endpoints = [], nodes = [], ca, crt, key } = context;
  return { name, endpoints, nodes, ca: fromBase64(ca), crt: fromBase64(crt), key: fromBase64(key) };
}
