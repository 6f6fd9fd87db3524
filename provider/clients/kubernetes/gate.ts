// A gate is a condition on one Kubernetes object, such as Ceph's health, that must hold before a disruptive step.
import type * as Cel from "@marcbachmann/cel-js";
import { onFirstUse } from "../../core/on-first-use";
import { isPlainObject } from "../../core/value";
import type { KubernetesClient } from "./client";
import { Discovery } from "./discovery";
import { describeObject, type Manifest } from "./objects";

export interface Gate {
  readonly apiVersion: string;
  readonly kind: string;
  /** Default: `default`, for a kind that has namespaces. */
  readonly namespace?: string;
  readonly name: string;
  /** A CEL expression. The object is `self` or `object`, and each top-level field, such as `status`, is a variable. */
  readonly until: string;
}

const library = onFirstUse<typeof Cel>("@marcbachmann/cel-js");
const LONGEST_VALUE = 80;

function environment(): Cel.Environment {
  const options = { unlistedVariablesAreDyn: true, enableOptionalTypes: true, homogeneousAggregateLiterals: false };
  return new (library().Environment)(options);
}

/** What is wrong with a gate's `until`, if anything. It completes "until …", and contacts nothing. */
export function gateExpressionMistake(until: string): string | undefined {
  const { valid, type, error } = environment().check(until);
  if (valid) return type === "bool" || type === "dyn" ? undefined : `must be true or false, but is of the type ${type}`;
  const place = error?.range ? `, at character ${error.range.start + 1}` : "";
  return `is not a valid CEL expression: ${error?.summary}${place}`;
}

/** Why the gate does not hold now, or undefined if it does. A missing object or field means that it does not. */
export async function gateObstacle(client: KubernetesClient, gate: Gate): Promise<string | undefined> {
  const { apiVersion, kind, namespace, name, until } = gate;
  const reference = { apiVersion, kind, metadata: { namespace, name } };
  const mistake = gateExpressionMistake(until);
  if (mistake) throw new Error(`The gate on ${describeObject(reference)}: until ${mistake}`);

  const discovery = new Discovery(client);
  if (!(await discovery.serves(reference))) {
    return `the gate on ${describeObject(reference)}: the API server does not serve ${kind} in ${apiVersion}`;
  }
  const location = await discovery.locate(reference);
  const object = await client.find<Manifest>(location.path);
  const why = object ? whyNot(until, object) : "the object does not exist";
  return why && `the gate on ${describeObject({ kind, metadata: { ...location, name } })}: ${why}`;
}

function whyNot(until: string, object: Manifest): string | undefined {
  const self = withIntegers(object) as Record<string, unknown>;
  const variables = { ...self, self, object: self };
  const expression = environment().parse(until);
  // A Secret's values stay out of messages, also where an error would quote them.
  const isSecret = object.kind === "Secret";
  let verdict: string;
  try {
    const result: unknown = expression(variables);
    if (result === true) return undefined;
    verdict = result === false ? "is false" : "is neither true nor false";
  } catch (error) {
    const { summary } = error as { summary?: string };
    if (summary === undefined) throw error;
    verdict = isSecret ? "cannot be evaluated" : `cannot be evaluated (${summary})`;
  }
  const facts = isSecret ? [] : [...new Set(fieldsIn(expression.ast).flatMap((path) => factOn(path, variables)))];
  return `\`${until}\` ${verdict}${facts.length > 0 ? `: ${facts.join(", ")}` : ""}`;
}

/** JSON has one type of number, where Kubernetes's CEL has int and double. */
function withIntegers(value: unknown): unknown {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withIntegers(child)]));
}

/** The chains of names that an expression reads, such as `status.ceph.health`. */
function fieldsIn(node: unknown): string[][] {
  if (Array.isArray(node)) return node.flatMap(fieldsIn);
  if (typeof node !== "object" || node === null || !("op" in node)) return [];
  const path = pathOf(node as Cel.ASTNode);
  return path ? [path] : fieldsIn((node as Cel.ASTNode).args);
}

function pathOf(node: Cel.ASTNode): string[] | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== "." && node.op !== ".?") return undefined;
  const parent = pathOf(node.args[0]);
  return parent && [...parent, node.args[1]];
}

/** Nothing for a list, a mapping, or a macro's own variable. */
function factOn(path: readonly string[], variables: Record<string, unknown>): string[] {
  if (!Object.hasOwn(variables, path[0]!)) return [];
  const value = path.reduce<unknown>((parent, key) => (isPlainObject(parent) ? parent[key] : undefined), variables);
  if (typeof value === "object" && value !== null) return [];
  const text = typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "not set");
  return [`${path.join(".")} is ${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}`];
}
