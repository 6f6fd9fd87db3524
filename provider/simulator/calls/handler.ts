import type { CallName, Reply, Request, Sent } from "../../clients/talos/wire";
import type { Machine } from "../machine/machine";
import type { Release } from "../release";

export const ADMIN = ["os:admin"];
export const OPERATOR = [...ADMIN, "os:operator"];
export const READER = [...OPERATOR, "os:reader"];

export const BACKUP_ROLE = "os:etcd:backup";

export interface Caller {
  /** The machine that was called. It is up. */
  readonly machine: Machine;
  readonly roles: readonly string[];
  /** Aborts when the client gives up or the machine goes down. */
  readonly signal: AbortSignal;
  /** The messages of a call in which the client streams. */
  readonly upload: AsyncIterable<{ bytes: Buffer }>;
}

type Answer<Name extends CallName> = Sent<Reply<Name>>;

export interface Handler<Name extends CallName> {
  /** Any one of them will do. */
  readonly roles: readonly string[];
  /** Whether anyone may call it in maintenance mode, on every release. */
  readonly inMaintenance?: boolean;
  /** What a worker calls the call when it refuses it. */
  readonly controlPlaneOnly?: string;
  /** What a release must answer with yes to have the call. */
  readonly needs?: keyof Release;
  /** Whether it can change the node or its cluster. */
  readonly writes?: boolean;
  /** Whether its stream lasts until the client leaves. */
  readonly endless?: boolean;
  /** Whether each reply must leave at once, since the next may be long in coming. */
  readonly reportsProgress?: boolean;
  run(request: Request<Name>, caller: Caller): Answer<Name> | Promise<Answer<Name>> | AsyncIterable<Answer<Name>>;
}

export type Handlers<Names extends CallName> = { readonly [Name in Names]: Handler<Name> };

/** The reply of a unary call. */
export function only<Item>(item: Item): { messages: Item[] } {
  return { messages: [item] };
}
