import type { StatusName } from "../clients/talos/error";
import type { CallName } from "../clients/talos/wire";

/** A call that has reached the node which it is for, directly or through an endpoint. */
export interface InterceptedCall {
  /** The node's `127.0.0.1:PORT`. */
  readonly node: string;
  readonly call: CallName;
  /** `after` comes once the call has taken effect, before the end of its reply. A refused call has no `after`. */
  readonly when: "before" | "after";
  /** Whether a call of this name can change the node or its cluster. */
  readonly writes: boolean;
  /** The decoded request, which may hold a config. Empty for an upload. */
  readonly request: object;
}

/** `cut` breaks the connection, and a status is the node's answer. Undefined lets the call go on. */
export type Verdict = "cut" | { readonly code: StatusName; readonly message: string } | undefined;

/** The call waits for a promise. */
export type Interceptor = (call: InterceptedCall) => Verdict | void | Promise<Verdict | void>;
