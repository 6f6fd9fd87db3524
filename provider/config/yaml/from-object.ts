import { isPlainObject } from "../../core/value";
import { ConfigError, formatPath, type Path, type ProblemFields, type Source } from "../../core/problem";
import { Budget } from "./limits";
import { LONE_SURROGATE, type Node, type Scalar } from "./node";
import { narrow } from "./resolve";

function describe(value: unknown): string {
  if (typeof value === "number") return String(value);
  if (typeof value !== "object") return `a ${typeof value}`;
  const name: unknown = (value as { constructor?: { name?: unknown } }).constructor?.name;
  return `an instance of ${typeof name === "string" && name ? name : "a class"}`;
}

/**
 * Reads JavaScript data as its JSON would be read. A property that is `undefined` is absent. `place` is where the
 * data was written, or says so for each of its paths.
 */
export function nodeFromObject(
  data: unknown,
  place: Source | ((path: Path) => Source),
  problems: ProblemFields[],
): Node {
  const budget = new Budget();
  const path: (string | number)[] = [];
  const here = () => (typeof place === "function" ? place(path) : place);
  const ancestors: unknown[] = [];
  const scalar = (value: Scalar, float?: boolean): Node => ({
    kind: "scalar",
    value,
    text: String(value),
    float,
    source: here(),
  });

  function refuse(message: string, fix?: string): Node {
    problems.push({ source: here(), path: formatPath(path) || undefined, message, fix });
    return scalar(null);
  }

  function child(parent: unknown, step: string | number, value: unknown): Node {
    path.push(step);
    ancestors.push(parent);
    const node = typeof step === "string" && LONE_SURROGATE.test(step) ? convert(step) : convert(value);
    ancestors.pop();
    path.pop();
    return node;
  }

  function convert(value: unknown): Node {
    const limit = budget.spend(path.length, typeof value === "string" ? value.length : 0);
    if (limit) throw new ConfigError([{ source: here(), message: `the object ${limit}` }]);
    if (typeof value === "string")
      return LONE_SURROGATE.test(value) ? refuse("holds half of a surrogate pair") : scalar(value);
    if (typeof value === "boolean" || value === null || value === undefined) return scalar(value ?? null);
    if (typeof value === "number" && Number.isFinite(value)) return scalar(value || 0, !Number.isSafeInteger(value));
    if (typeof value === "bigint") {
      return value >= -(2n ** 63n) && value < 2n ** 64n ? scalar(narrow(value)) : refuse("does not fit in 64 bits");
    }
    if (ancestors.includes(value)) return refuse("refers to an object that contains it");
    if (Array.isArray(value))
      return { kind: "list", source: here(), items: Array.from(value, (item, at) => child(value, at, item)) };
    if (!isPlainObject(value)) {
      return refuse(`${describe(value)} is not config data`, "give a string, number, boolean, array or plain object");
    }
    const entries = new Map<string, Node>();
    for (const key of Object.keys(value)) if (value[key] !== undefined) entries.set(key, child(value, key, value[key]));
    return { kind: "map", source: here(), entries };
  }

  return convert(data);
}
