// What many nodes share is said once.

export interface Group {
  readonly names: readonly string[];
  readonly items: readonly string[];
}

/** Gathers the items that the same nodes have. The widest group comes first. */
export function groupByNodes(nodes: readonly (readonly [name: string, items: readonly string[]])[]): Group[] {
  const owners = new Map<string, Set<string>>();
  for (const [name, items] of nodes) {
    for (const item of items) owners.set(item, (owners.get(item) ?? new Set<string>()).add(name));
  }
  const groups = new Map<string, { names: string[]; items: string[] }>();
  for (const [item, [...names]] of owners) {
    const key = JSON.stringify(names);
    if (!groups.has(key)) groups.set(key, { names, items: [] });
    groups.get(key)!.items.push(item);
  }
  return [...groups.values()].sort((a, b) => b.names.length - a.names.length);
}

/** `cp-1`, or `3 nodes (cp-1, cp-2, cp-3)`. */
export function listNames(names: readonly string[]): string {
  return names.length === 1 ? names[0]! : `${names.length} nodes (${names.join(", ")})`;
}
