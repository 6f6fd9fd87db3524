import { getOwn } from "../value";
import { nearest } from "../suggest";
import { describe, entriesOf, fieldOf, format, FUNCTIONS, isTrue, type Functions, type Value } from "./functions";
import { type Token, tokenize } from "./tokens";

export type { Value };
export type Template = (data: Value) => string;

/** The template is fine for Go, but uses what our subset lacks. */
export class UnsupportedTemplateError extends Error {}

interface Scope {
  readonly dot: Value;
  readonly variables: Map<string, { value: Value }>;
}
type Expression = (scope: Scope) => Value;
type Block = (scope: Scope) => string;

/** What a template may use. */
export interface Dialect {
  readonly functions: Functions;
  readonly hasRange: boolean;
}

const UNSUPPORTED = ["range", "define", "template", "block", "html", "js", "urlquery", "println", "call"];
const TYPES: Record<string, string> = { s: "string", n: "number", b: "boolean", l: "list" };
const NOUNS: Record<string, string> = { s: "text", n: "a number", b: "true or false", l: "a list" };

/** Compiles a subset of Go's text/template, for data that has these fields. */
export function compileTemplate(
  source: string,
  fields: readonly string[],
  dialect: Dialect = { functions: FUNCTIONS, hasRange: false },
): Template {
  const block = new Parser(tokenize(source), fields, dialect).template();
  return (data) => block({ dot: data, variables: new Map([["$", { value: data }]]) });
}

class Parser {
  #position = 0;
  /** How many `with` and `range` blocks are open. In one, the dot is not the data, so its fields are unknown until it runs. */
  #withDepth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly fields: readonly string[],
    private readonly dialect: Dialect,
  ) {}

  template(): Block {
    const block = this.#block();
    if (this.#next) throw new Error(`"${this.#next.text}" has no "if" or "with" before it`);
    return block;
  }

  get #next(): Token | undefined {
    return this.tokens[this.#position];
  }

  #at(...texts: string[]): boolean {
    return this.#next?.kind !== "text" && texts.includes(this.#next?.text ?? "");
  }

  #accept(text: string): boolean {
    const found = this.#at(text);
    if (found) this.#position++;
    return found;
  }

  #expect(text: string): void {
    if (!this.#accept(text)) throw new Error(`"${text}" is missing${this.#next ? ` before ${this.#next.text}` : ""}`);
  }

  /** Reads up to the template's end, or to the `else` or `end` of an action that it has opened. */
  #block(): Block {
    const parts: Block[] = [];
    for (let token = this.#next; token; token = this.#next) {
      this.#position++;
      const { kind, text } = token;
      if (kind === "text") parts.push(() => text);
      else if (this.#at("else", "end")) break;
      else if (this.dialect.hasRange && this.#accept("range")) parts.push(this.#loop());
      else parts.push(this.#at("if", "with") ? this.#branch() : this.#output());
    }
    return (scope) => parts.map((part) => part(scope)).join("");
  }

  #branch(): Block {
    const movesDot = this.tokens[this.#position++]!.text === "with";
    const condition = this.#assignment() ?? this.#pipeline();
    this.#expect("}}");
    if (movesDot) this.#withDepth++;
    const then = this.#block();
    if (movesDot) this.#withDepth--;
    const otherwise = this.#otherwise();
    return (outer) => {
      const scope = { ...outer, variables: new Map(outer.variables) };
      const value = condition(scope);
      return isTrue(value) ? then(movesDot ? { ...scope, dot: value } : scope) : otherwise(scope);
    };
  }

  #loop(): Block {
    const ahead = this.tokens.slice(this.#position, this.#position + 4).map(({ text }) => text);
    const names = ahead[1] === ":=" ? [ahead[0]!] : ahead[1] === "," && ahead[3] === ":=" ? [ahead[0]!, ahead[2]!] : [];
    this.#position += 2 * names.length;
    const collection = this.#pipeline();
    this.#expect("}}");
    this.#withDepth++;
    const body = this.#block();
    this.#withDepth--;
    const otherwise = this.#otherwise();
    return (outer) => {
      const rounds = entriesOf(collection(outer)).map((entry) => {
        const variables = new Map(outer.variables);
        names.forEach((name, index) => variables.set(name, { value: entry.at(index - names.length) }));
        return body({ dot: entry[1], variables });
      });
      return rounds.length > 0 ? rounds.join("") : otherwise(outer);
    };
  }

  #otherwise(): Block {
    let block: Block = () => "";
    if (this.#accept("else")) {
      if (this.#at("if", "with")) return this.#branch();
      this.#expect("}}");
      block = this.#block();
    }
    this.#expect("end");
    this.#expect("}}");
    return block;
  }

  #output(): Block {
    const assignment = this.#assignment();
    const expression = assignment ?? this.#pipeline();
    this.#expect("}}");
    return (scope) => {
      const value = expression(scope);
      return assignment ? "" : format(value);
    };
  }

  #assignment(): Expression | undefined {
    const [name = "", operator] = this.tokens.slice(this.#position, this.#position + 2).map(({ text }) => text);
    if (!/^\$\w+$/.test(name) || (operator !== ":=" && operator !== "=")) return undefined;
    this.#position += 2;
    const expression = this.#pipeline();
    return (scope) => {
      const value = expression(scope);
      if (operator === ":=") scope.variables.set(name, { value });
      return (variable(scope, name).value = value);
    };
  }

  #pipeline(): Expression {
    let expression = this.#command([]);
    while (this.#accept("|")) expression = this.#command([expression]);
    return expression;
  }

  #command(piped: Expression[]): Expression {
    const name = this.#next?.kind === "word" && !this.#at("true", "false") ? this.#next.text : undefined;
    if (name === undefined) {
      if (piped.length > 0) throw new Error('"|" must be followed by a function');
      return this.#operand();
    }
    if (UNSUPPORTED.includes(name)) throw new UnsupportedTemplateError(`"${name}" is not supported`);
    this.#position++;
    const operands: Expression[] = [];
    while (!this.#at("|", ")", "}}")) operands.push(this.#operand());
    return call(name, [...operands, ...piped], this.dialect.functions);
  }

  #operand(): Expression {
    const token = this.tokens[this.#position++]!;
    if (token.kind === "literal") return () => token.value;
    if (token.kind === "reference") return this.#reference(token.text);
    if (token.text === "true" || token.text === "false") return () => token.text === "true";
    if (token.text !== "(") throw new Error(`a value is missing before ${token.text}`);
    const inner = this.#pipeline();
    this.#expect(")");
    const path = this.#next?.kind === "fields" ? this.tokens[this.#position++]!.text.split(".").slice(1) : [];
    return (scope) => path.reduce(fieldOf, inner(scope));
  }

  #reference(text: string): Expression {
    const [name = "", ...path] = text === "." ? [] : text.split(".");
    const ofData = name === "$" || (name === "" && this.#withDepth === 0);
    if (ofData && path[0] && !this.fields.includes(path[0])) {
      throw new Error(`there is no field .${path[0]}${suggestion(path[0], this.fields)}`);
    }
    return (scope) => path.reduce(fieldOf, name ? variable(scope, name).value : scope.dot);
  }
}

function call(name: string, operands: readonly Expression[], functions: Functions): Expression {
  if (name === "and" || name === "or") return shortCircuit(name, operands);
  const callee = getOwn(functions, name);
  if (!callee) throw new Error(`there is no function ${name}${suggestion(name, Object.keys(functions))}`);
  const required = callee.parameters.replace("*", "");
  if (operands.length < required.length || (operands.length > required.length && required === callee.parameters)) {
    throw new Error(`${name} takes ${required.length} value${required.length > 1 ? "s" : ""}, not ${operands.length}`);
  }
  return (scope) => {
    const values = operands.map((operand) => operand(scope));
    [...required].forEach((letter, index) => {
      if (letter === "a" || (Array.isArray(values[index]) ? "list" : typeof values[index]) === TYPES[letter]) return;
      throw new Error(`value ${index + 1} of ${name} must be ${NOUNS[letter]}, not ${describe(values[index])}`);
    });
    return callee.call(...(values as never[]));
  };
}

function shortCircuit(name: "and" | "or", operands: readonly Expression[]): Expression {
  if (operands.length === 0) throw new Error(`${name} takes at least one value`);
  return (scope) => {
    let value: Value;
    for (const operand of operands) if (isTrue((value = operand(scope))) === (name === "or")) break;
    return value;
  };
}

function variable(scope: Scope, name: string): { value: Value } {
  const found = scope.variables.get(name);
  if (!found) throw new Error(`there is no variable ${name}`);
  return found;
}

function suggestion(word: string, known: readonly string[]): string {
  const guess = nearest(word, known);
  return guess ? ` (did you mean ${guess}?)` : "";
}
