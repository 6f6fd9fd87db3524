import { ConfigError, formatPath, Problem, type Path, type ProblemFields, type Source } from "../core/problem";
import type { Origin } from "./origin";

const NAMED_NODES = 3;

/** How many steps of a path name the layer that it is in. */
export const layerDepth = ([section]: Path) =>
  section === "nodes" || section === "classes" || section === "pools" ? 2 : 1;

/** Gathers errors and warnings. What many nodes have in common is said once, with their names. */
export class Findings {
  private readonly errors = new Tally();
  private readonly warnings = new Tally();

  constructor(readonly origin?: Origin) {}

  /** `node` is the node that it is about, where the path does not tell. */
  error(path: Path, message: string, fix?: string, node?: string): void {
    this.errors.add(this.at(path, message, fix), path[0] === "nodes" && path[1] === node ? undefined : node);
  }

  warn(path: Path, message: string, fix?: string): void {
    this.warnings.add(this.at(path, message, fix));
  }

  /** Runs a step for one node, and keeps its errors and warnings. */
  attempt<T extends { readonly warnings: readonly Problem[] }>(node: string, step: () => T): T | undefined {
    try {
      const result = step();
      for (const warning of result.warnings) this.warnings.add(warning, node);
      return result;
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      for (const problem of error.problems) this.errors.add(problem, node);
      return undefined;
    }
  }

  get errorCount(): number {
    return this.errors.count;
  }

  /** Throws all errors, if there are any, and otherwise returns the warnings. */
  conclude(): Problem[] {
    if (this.errors.count > 0) throw new ConfigError(this.errors.problems());
    return this.warnings.problems();
  }

  /** The layer that holds `path`, followed by the recipe, shorthand or patch that it is in, if any. */
  layerOf(path: Path): string {
    const depth = layerDepth(path);
    const key = path[depth];
    const steps = key === "machine" || key === "cluster" ? 0 : key === "patches" || key === "documents" ? 2 : 1;
    return formatPath(path.slice(0, depth + steps));
  }

  /** What a rendered config's messages and history call the value at `path`: its layer, and its line if it has one. */
  sourceOf(path: Path): Source {
    const position = this.origin?.position(path);
    return position ? { ...position, name: `${position.name} (${this.layerOf(path)})` } : { name: this.layerOf(path) };
  }

  private at(path: Path, message: string, fix?: string): ProblemFields {
    return { source: this.origin?.position(path), path: formatPath(path) || undefined, message, fix };
  }
}

class Tally {
  count = 0;
  private readonly entries = new Map<string, { problem: ProblemFields; nodes: Set<string> }>();

  add(problem: ProblemFields, node?: string): void {
    this.count++;
    const key = String(new Problem(problem));
    const entry = this.entries.get(key) ?? { problem, nodes: new Set<string>() };
    if (node !== undefined) entry.nodes.add(node);
    this.entries.set(key, entry);
  }

  problems(): Problem[] {
    return [...this.entries.values()].map(({ problem, nodes }) => {
      const message = nodes.size > 0 ? `${problem.message} (${nameNodes([...nodes])})` : problem.message;
      return new Problem({ ...problem, message });
    });
  }
}

function nameNodes(names: readonly string[]): string {
  const rest = names.length > NAMED_NODES ? ` and ${names.length - NAMED_NODES} more` : "";
  return `${names.length === 1 ? "node" : "nodes"} ${names.slice(0, NAMED_NODES).join(", ")}${rest}`;
}
