import type { ASTNode } from "@marcbachmann/cel-js";
import { nearest } from "../../../core/suggest";
import type { Environment } from "./environments";
import { CelMistake, SYNTAX_FIX } from "./parse";
import { BOOL, DYN, formatType, resultOf, type, type Type, unify } from "./types";

// The library's own checker knows functions and comparisons that Talos's cel-go refuses, and lacks some that it
// takes. Neither set can be changed, so the library's syntax tree is typed here.

const NUMBERS = ["int", "uint", "double"];
const RELATIONS = ["<", "<=", ">", ">=", "in"];
const PREDICATE_MACROS = ["all", "exists", "exists_one", "filter"];

/** The type of an expression. Throws a `CelMistake` at the first thing that is wrong with it. */
export function typeOf(node: ASTNode, env: Environment): Type {
  const all = (nodes: readonly ASTNode[]) => nodes.map((each) => typeOf(each, env));
  switch (node.op) {
    case "value":
      return typeOfLiteral(node, node.args);
    case "id":
      return env.variables.get(node.args) ?? refuseName(node, "variable", node.args, env.variables.keys());
    case ".":
    case ".?":
      return typeOfField(node, typeOf(node.args[0], env), node.args[1], env);
    case "list":
      return type("list", join(all(node.args)));
    case "map":
      return type("map", join(all(node.args.map(([key]) => key))), join(all(node.args.map(([, value]) => value))));
    case "call":
      return typeOfFunction(node, ...node.args, env);
    case "rcall":
      return typeOfMethod(node, ...node.args, env);
    case "-_":
    case "!_":
      return typeOfNegation(node, node.args, env);
    case "==":
    case "!=":
      refuseChainedComparison(...node.args);
      return call(node, node.op, all(node.args), env);
    default:
      return call(node, node.op, all(node.args), env);
  }
}

function typeOfLiteral(node: ASTNode, value: unknown): Type {
  if (value === null) return type("null");
  if (typeof value === "boolean") return BOOL;
  if (typeof value === "string") return type("string");
  if (typeof value === "number") return type("double");
  if (value instanceof Uint8Array) return type("bytes");
  if (node.input.startsWith("0X", node.start)) throw new CelMistake("0X starts no number", "write 0x", node.start);
  if (typeof value !== "bigint") return type("uint");
  if (value >= 2n ** 63n) throw new CelMistake("the number is too large for an int", "end it with u", node.start);
  return type("int");
}

function typeOfNegation(node: ASTNode, operand: ASTNode, env: Environment): Type {
  // CEL's parser drops `!!` and `--` unchecked, and the lowest integer exists only with its sign.
  const isDoubled = operand.op === node.op && !node.input.slice(node.start, operand.start).includes("(");
  if (isDoubled) return typeOf(operand.args as ASTNode, env);
  if (node.op === "-_" && operand.args === 2n ** 63n) return type("int");
  return call(node, node.op, [typeOf(operand, env)], env);
}

/** A list may mix types, and then holds `dyn`. */
function join([first = DYN, ...others]: Type[]): Type {
  return others.reduce((joined, each) => unify(joined, each) ?? DYN, first);
}

function typeOfField(node: ASTNode, owner: Type, name: string, env: Environment): Type {
  if (node.op === ".?" && !env.functions.has("[?]")) refuseName(node, "operator", ".?", []);
  const isOptional = owner.name === "optional";
  const inner = isOptional ? (owner.parameters[0] ?? DYN) : owner;
  const fields = env.messages.get(inner.name);
  let field = DYN;
  if (fields) field = fields.get(name) ?? refuseName(node, "field", name, fields.keys());
  else if (inner.name === "map") field = inner.parameters[1] ?? DYN;
  else if (inner.name !== "dyn")
    throw new CelMistake(`${formatType(inner)} has no fields`, `remove .${name}`, node.pos);
  return isOptional || node.op === ".?" ? type("optional", field) : field;
}

function typeOfFunction(node: ASTNode, name: string, args: ASTNode[], env: Environment): Type {
  refuseTrailingComma(node, args);
  const types = args.map((each) => typeOf(each, env));
  return name === "has" && args.length === 1 && args[0]?.op === "." ? BOOL : call(node, name, types, env);
}

function typeOfMethod(node: ASTNode, name: string, receiver: ASTNode, args: ASTNode[], env: Environment): Type {
  const qualified = receiver.op === "id" ? `${receiver.args}.${name}` : "";
  if (env.functions.has(qualified)) return typeOfFunction(node, qualified, args, env);

  refuseTrailingComma(node, args);
  const owner = typeOf(receiver, env);
  const macro = typeOfMacro(node, name, owner, args, env);
  return macro ?? call(node, `.${name}`, [owner, ...args.map((each) => typeOf(each, env))], env);
}

/** A macro's first argument names a variable, which stands for each element in the other arguments. */
function typeOfMacro(node: ASTNode, name: string, owner: Type, args: ASTNode[], env: Environment): Type | undefined {
  const [variable, ...bodies] = args;
  const mapsOptional = ["optMap", "optFlatMap"].includes(name) && env.functions.has("[?]");
  const isMacro = name === "map" || mapsOptional || PREDICATE_MACROS.includes(name);
  if (!isMacro || variable?.op !== "id" || bodies.length === 0 || bodies.length > (name === "map" ? 2 : 1)) return;
  if (!["dyn", ...(mapsOptional ? ["optional"] : ["list", "map"])].includes(owner.name)) {
    const wanted = mapsOptional ? "an optional value" : "a list or a map";
    throw new CelMistake(`${name} does not work on ${formatType(owner)}`, `call it on ${wanted}`, node.start);
  }

  const element = owner.parameters[0] ?? DYN;
  const scope = { ...env, variables: new Map(env.variables).set(variable.args, element) };
  const types = bodies.map((body) => typeOf(body, scope));
  const [condition = DYN, last = DYN] = [types[0], types.at(-1)];
  if ((PREDICATE_MACROS.includes(name) || types.length === 2) && !unify(condition, BOOL)) {
    throw new CelMistake(`the condition of ${name} is ${formatType(condition)}`, "make it a comparison", node.start);
  }
  if (name === "optFlatMap") return call(node, ".or", [last, last], env);
  if (name === "optMap") return type("optional", last);
  return name === "map" ? type("list", last) : name === "filter" ? type("list", element) : BOOL;
}

function call(node: ASTNode, name: string, args: Type[], env: Environment): Type {
  const signatures = env.functions.get(name);
  if (!signatures) {
    const isSameForm = (other: string) => /^\.?\w{3}/.test(other) && other.startsWith(".") === name.startsWith(".");
    return refuseName(node, "function", name, [...env.functions.keys()].filter(isSameForm));
  }
  const results = signatures.flatMap((signature) => resultOf(signature, args) ?? []);
  const [first] = results;
  if (first) return results.every((other) => formatType(other) === formatType(first)) ? first : DYN;

  const listed = (types: readonly Type[]) => `(${types.map(formatType).join(", ")})`;
  const mixesNumbers = args.length === 2 && args.every((each) => NUMBERS.includes(each.name));
  const fix = mixesNumbers
    ? "use numbers of one type: 10 is an int, 10.0 a double, and 10u a uint, as sizes and units are (10u * GB)"
    : `give it ${signatures.map(({ parameters }) => listed(parameters)).join(" or ")}`;
  throw new CelMistake(`${name.replace(/^\.|(?<=^.)_$/, "")} does not take ${listed(args)}`, fix, node.start);
}

function refuseName(node: ASTNode, noun: string, name: string, known: Iterable<string>): never {
  const names = [...known];
  const guess = nearest(name, names);
  const listed = names.length > 0 ? `use one of ${names.join(", ")}` : "remove it";
  const quoting = noun === "variable" ? "put text in quotes, or " : "";
  throw new CelMistake(`there is no ${noun} ${name} here`, guess ? `use ${guess}` : quoting + listed, node.pos);
}

/** The library reads `a == b < c` as `a == (b < c)`, and CEL as `(a == b) < c`. */
function refuseChainedComparison(left: ASTNode, right: ASTNode): void {
  if (RELATIONS.includes(right.op) && !left.input.slice(left.end, right.start).includes("(")) {
    throw new CelMistake("two comparisons are chained", "put parentheses around one", right.start);
  }
}

function refuseTrailingComma(node: ASTNode, args: ASTNode[]): void {
  if (
    args.length > 0 &&
    node.input
      .slice(0, node.end - 1)
      .trimEnd()
      .endsWith(",")
  ) {
    throw new CelMistake("a comma ends the arguments", SYNTAX_FIX, node.end - 1);
  }
}
