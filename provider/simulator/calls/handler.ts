import type { CallName, Reply, Request } from "../../clients/talos/wire";
import type { Machine } from "../machine/machine";

export const ADMIN = ["os:admin"];
export const OPERATOR = [...ADMIN, "os:operator"];
export const READER = [...OPERATOR, "os:reader"];

export interface Caller {
  /** The machine that was called. It is up. */
  readonly machine: Machine;
  readonly roles: readonly string[];
  /** Aborts when the client gives up or the machine goes down. */
  readonly signal: AbortSignal;
}

export interface Handler<Name extends CallName> {
  /** Any one of them will do. */
  readonly roles: readonly string[];
  /** Whether anyone may call it in maintenance mode, on every release. */
  readonly inMaintenance?: boolean;
  /** What a worker calls the call when it refuses it. */
  readonly controlPlaneOnly?: string;
  /** The first minor release that has it. */
  readonly since?: number;
  run(request: Request<Name>, caller: Caller): Reply<Name> | AsyncIterable<Reply<Name>>;
}

export type Handlers<Names extends CallName> = { readonly [Name in Names]: Handler<Name> };

/** The reply of a unary call. */
export function only<Item>(item: Item): { messages: Item[] } {
  return { messages: [item] };
}
