import { yaml } from "../../config/yaml/library";
import { ConfigError, type ProblemFields } from "../../core/problem";

/** A variable's text, or `undefined` if it is not set. */
export type VariableLookup = (name: string) => string | undefined;

const NAME = String.raw`[\p{L}\p{Nd}_]+`;
const VARIABLE = new RegExp(String.raw`\$(?:(\$)|(${NAME})|\{(${NAME})(?:(:?[-=+])([^}\n]*))?\}|(\{))`, "gu");

/** Fills in variables as talhelper does, outside the comments of a YAML text. Lines keep their numbers. */
export function substitute(text: string, sourceName: string, lookUp: VariableLookup): string {
  if (!text.includes("$")) return text;
  const comments = commentsIn(text);
  const problems: ProblemFields[] = [];
  const result = text.replace(VARIABLE, (...match: (string | undefined)[]) => {
    const [whole = "", dollar, bare, braced, operator, fallback = "", unclosed] = match;
    const offset = Number(match[7]);
    if (bare === "_" || comments.some(([start, end]) => offset >= start && offset < end)) return whole;
    if (dollar) return dollar;
    const refuse = (message: string, fix: string) => {
      problems.push({ source: { name: sourceName, line: text.slice(0, offset).split("\n").length }, message, fix });
      return whole;
    };
    if (unclosed) return refuse("this ${…} is not a form that can be imported", "write ${NAME} or ${NAME:-default}");
    const required = (name: string) => {
      const value = lookUp(name);
      if (value) return value;
      const fix =
        name === "patch" ? "write $$patch" : "set it in talenv.yaml or in the environment, or write $$ for a $";
      return refuse(`the variable ${name} is ${value === "" ? "empty" : "not set"}`, fix);
    };
    const name = (bare ?? braced)!;
    if (!operator || fallback === "") return required(name);
    const other = () => (new RegExp(`^\\$${NAME}$`, "u").test(fallback) ? required(fallback.slice(1)) : fallback);
    const value = lookUp(name);
    if (operator.endsWith("+")) return value === undefined ? "" : other();
    return (operator.startsWith(":") ? value : value !== undefined) ? required(name) : other();
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return result;
}

function commentsIn(text: string): [start: number, end: number][] {
  const { CST, Lexer } = yaml();
  const comments: [number, number][] = [];
  let offset = 0;
  let previous = "";
  for (const token of new Lexer().lex(text.replace(/\r(?!\n)/g, "\n"))) {
    if (token.startsWith("#") && previous !== CST.SCALAR) comments.push([offset, offset + token.length]);
    if (![CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(token)) offset += token.length;
    previous = token;
  }
  return comments;
}
