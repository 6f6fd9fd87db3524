// The Clusters and ConfigApplys of one stack. They may hand machines to each other, and lone ones have no roll to
// order them.
import type * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import type { Peer } from "../../provider/plan/peer";
import { currentHost } from "./host";

export interface Neighbour {
  readonly resource: pulumi.Resource;
  /** Filled in as their addresses become known. Nothing may wait for that: they may come from the one that asks. */
  readonly machines: Peer[];
  /** Only for a lone ConfigApply. */
  readonly lone?: {
    /** The same for resources that were given the same secrets. */
    readonly secrets: unknown;
    readonly isControlPlane: Promise<boolean>;
    readonly dependsOn: unknown;
  };
}

/** By the host's object for the stack, so that each update of an inline program starts afresh. */
const stacks = new WeakMap<object, Neighbour[]>();

/** Adds a resource to its stack. The function that is returned lists the others that have been declared by then. */
export function joinStack(neighbour: Neighbour): () => Neighbour[] {
  const stack = currentHost().stack();
  const all = (stack && stacks.get(stack)) ?? [];
  if (stack) stacks.set(stack, all);
  all.push(neighbour);
  return () => all.filter((each) => each !== neighbour);
}

export const addressesOf = (neighbours: readonly Neighbour[]) =>
  neighbours.flatMap(({ machines }) => machines.map(({ node }) => node).filter((node) => !isUnknown(node)));

/** The lone control planes with these secrets. */
export async function controlPlanesAmong(neighbours: readonly Neighbour[], secrets: unknown): Promise<Neighbour[]> {
  const same = neighbours.filter(({ lone }) => lone && lone.secrets === secrets);
  const roles = await Promise.all(same.map(({ lone }) => lone!.isControlPlane));
  return same.filter((_, index) => roles[index]);
}

/** Whether `dependsOn` leads from one lone ConfigApply to a resource, through others. */
export function waitsFor(neighbour: Neighbour, resource: pulumi.Resource, all: readonly Neighbour[]): boolean {
  return [neighbour.lone?.dependsOn].flat().some((each) => {
    const next = all.find((other) => other.resource === each);
    return each === resource || (next !== undefined && waitsFor(next, resource, all));
  });
}
