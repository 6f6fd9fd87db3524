import { status } from "@grpc/grpc-js";

/**
 * Why a call failed.
 *
 * - `unreachable`: no connection came about. The call had no effect.
 * - `timeout`: the node was reached and gave no answer in time. The call may have taken effect.
 * - `cut`: the connection broke. The call may have taken effect.
 * - `other-ca`: the node's certificate is from another CA. An endpoint reports a node in maintenance mode so, too.
 * - `maintenance`: mutual TLS met a node in maintenance mode.
 * - `configured`: a maintenance connection met a node that has a config.
 * - `name-mismatch`: the node's certificate does not name the address.
 * - `clock-skew`: the node's certificate is expired or not yet valid by our clock.
 * - `rejected`: our certificate is expired, or the node does not accept it.
 * - `fingerprint-mismatch`: the node's key is not the pinned one.
 * - `refused`: Talos answered with an error; `code` says which.
 * - `closed`: the client was closed, or the call's signal aborted.
 */
export type TalosErrorKind =
  | "unreachable"
  | "timeout"
  | "cut"
  | "other-ca"
  | "maintenance"
  | "configured"
  | "name-mismatch"
  | "clock-skew"
  | "rejected"
  | "fingerprint-mismatch"
  | "refused"
  | "closed";

/** The name of a gRPC status, such as `FAILED_PRECONDITION`. */
export type StatusName = keyof typeof status;

export interface Failure {
  readonly kind: TalosErrorKind;
  readonly reason: string;
  /** Default: `UNAVAILABLE`. */
  readonly code?: StatusName;
  readonly needsReboot?: boolean;
}

export interface Target {
  /** The machine that the call is for: `host` or `host:port`. */
  readonly node: string;
  /** The machine to dial, which forwards the call. Default: `node` itself. */
  readonly endpoint?: string;
}

/** A failed call. It has no `cause`, because Talos's own replies quote configs. */
export class TalosError extends Error {
  override readonly name = "TalosError";
  readonly node: string;
  readonly endpoint?: string;
  readonly kind: TalosErrorKind;
  readonly code: StatusName;
  /** The message without the node and the call. */
  readonly reason: string;
  /** Whether Talos refused a config because it cannot take effect without a reboot. */
  readonly needsReboot: boolean;

  constructor({ node, endpoint }: Target, call: string, failure: Failure) {
    super(`node ${node}${endpoint ? ` (through ${endpoint})` : ""}: ${call} failed: ${failure.reason}`);
    this.node = node;
    this.endpoint = endpoint;
    this.kind = failure.kind;
    this.code = failure.code ?? "UNAVAILABLE";
    this.reason = failure.reason;
    this.needsReboot = failure.needsReboot ?? false;
  }

  /** Whether a node that is booting or rebooting explains the failure. */
  get transient(): boolean {
    return this.kind === "unreachable" || this.kind === "timeout" || this.kind === "cut";
  }
}

/** Whether Talos itself answered with one of these codes. */
export function isRefusal(error: unknown, ...codes: StatusName[]): error is TalosError {
  return error instanceof TalosError && error.kind === "refused" && codes.includes(error.code);
}

const LASTING_PULL_FAILURE =
  /parse image reference|invalid reference|signature|verification|configured registries|: not found$/;

/**
 * Whether the same pull may yet succeed. ImageService/Pull tries only once, so a registry's passing trouble fails it.
 * An image that does not exist, a malformed name, a bad signature and a refusal of the caller are final.
 */
export function mayRetryPull(error: unknown): boolean {
  if (error instanceof TalosError && error.transient) return true;
  return isRefusal(error, "UNKNOWN", "INTERNAL", "UNAVAILABLE") && !LASTING_PULL_FAILURE.test(error.reason);
}

/** How Go words apid's trouble with what is behind it: another node, or its own machined. */
const FORWARDING: readonly [RegExp, TalosErrorKind, string][] = [
  [/dial unix \S*machine\.sock/, "unreachable", "the node is shutting down or starting"],
  [/x509: certificate signed by unknown/, "other-ca", "the node is in maintenance mode or belongs to another cluster"],
  [/x509: (certificate is valid for|cannot validate)/, "name-mismatch", "the node's certificate lacks its address"],
  [/x509: certificate has expired or is not yet/, "clock-skew", "the clocks of the node and the endpoint differ"],
  [/remote error: tls/, "rejected", "the node does not accept the endpoint's certificate"],
  [/while dialing|name resolver error|handshake failed/, "unreachable", "the endpoint cannot reach the node"],
];

const BROKEN_STREAM = /RST_STREAM|Call cancelled|context canceled|ECONNRESET|EPIPE|[Ww]rite error|[Ss]ession/;

/** Explains the status that ended a call on an established connection. */
export function explainStatus(number: status, details: string): Failure {
  const code = (status[number] ?? "UNKNOWN") as StatusName;
  if (code === "UNAUTHENTICATED") return { kind: "rejected", code, reason: withoutConfig(details) };
  if (code === "DEADLINE_EXCEEDED") return { kind: "timeout", code, reason: "the node ran out of time" };
  if (code === "UNAVAILABLE" && !details.includes("etcdserver:")) {
    const [, kind, reason] = FORWARDING.find(([pattern]) => pattern.test(details)) ?? [];
    return { kind: kind ?? "cut", code, reason: `${reason ?? "the connection was cut"} (${withoutConfig(details)})` };
  }
  if ((code === "CANCELLED" || code === "INTERNAL") && BROKEN_STREAM.test(details)) {
    return { kind: "cut", code, reason: `the connection was cut (${withoutConfig(details)})` };
  }
  if (details.includes("can't be applied in immediate mode")) {
    return { kind: "refused", code, reason: "the change cannot take effect without a reboot", needsReboot: true };
  }
  return { kind: "refused", code, reason: withoutConfig(details) || `Talos answered ${code}` };
}

const DECODING = /unknown keys found|unmarshal|yaml:|decod(e|ing) (error|document)|error decoding|parse config/i;

/**
 * Talos's message without what it quotes from a config. Diffs and excerpts follow the first line, so only that line
 * and the items of a list of errors are kept. A decoder's message quotes values anywhere, so it is worded anew.
 */
export function withoutConfig(details: string): string {
  if (DECODING.test(details)) return explainDecoding(details);
  const [first = "", ...rest] = details.split("\n");
  const isList = /errors? occurred:$/.test(first);
  const items = isList ? rest.filter((line) => line.startsWith("\t* ")).map((line) => line.slice(3)) : [];
  return `${first} ${items.join("; ")}`.replace(/[A-Za-z\d+/]{40,}=*/g, maskKeyLike).trim();
}

/** Image digests, schematic ids and paths are of one case; base64 is not. */
function maskKeyLike(word: string): string {
  return /[a-z]/.test(word) && /[A-Z]/.test(word) ? "***" : word;
}

function explainDecoding(details: string): string {
  const [head = "", excerpt] = details.split(/unknown keys found during decoding:\n/);
  const kind = /"(\w+)" "\w*": not registered/.exec(head)?.[1];
  if (kind) return `the node's Talos release does not know the kind ${kind}`;
  if (excerpt !== undefined) return `the node's Talos release does not know a key of the config${firstPath(excerpt)}`;
  const line = /\bline (\d+)/.exec(head)?.[1];
  return `the node cannot decode the config${line ? ` (line ${line})` : ""}`;
}

/** The keys that lead to the first value of a YAML excerpt. */
function firstPath(excerpt: string): string {
  const keys = [];
  let depth = -1;
  for (const line of excerpt.split("\n")) {
    const [, indent = "", key, value] = /^([ -]*)([A-Za-z]\w*):( .*)?$/.exec(line) ?? [];
    if (!key || indent.length <= depth) break;
    keys.push(key);
    depth = indent.length;
    if (value) break;
  }
  return keys.length > 0 ? ` (${keys.join(".")})` : "";
}
