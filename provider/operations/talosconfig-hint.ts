import { messageOf } from "../core/problem";

const HINT = "If the stack has no talosconfig yet, `pulumi up --target '**Talosconfig::*'` stores its outputs";

/** For the failures of a Cluster's first `up`, after which Pulumi stores none of the stack's outputs. */
export function withTalosconfigHint(error: unknown): never {
  throw new Error(`${messageOf(error)}\n${HINT}`, { cause: error });
}
