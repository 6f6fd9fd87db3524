/** A CEL type, such as `uint` or `map<int, double>`. In a signature, `A` and `B` stand for any type. */
export interface Type {
  readonly name: string;
  readonly parameters: readonly Type[];
}

export interface Signature {
  readonly parameters: readonly Type[];
  readonly result: Type;
}

export const type = (name: string, ...parameters: Type[]): Type => ({ name, parameters });

export const DYN = type("dyn");
export const BOOL = type("bool");

const NOT_NULLABLE = ["bool", "bytes", "double", "int", "uint", "string", "list", "map", "type"];

/** Reads types that are separated by anything but angle brackets, as in `list<A>, int -> A`. */
export function parseTypes(text: string): Type[] {
  const open: Type[][] = [[]];
  for (const [token, name] of text.replaceAll("->", "").matchAll(/(\w+)<?|>/g)) {
    if (name === undefined) {
      open.pop();
      continue;
    }
    const parameters: Type[] = [];
    open.at(-1)?.push({ name, parameters });
    if (token.endsWith("<")) open.push(parameters);
  }
  return open[0] ?? [];
}

export function parseSignature(text: string): Signature {
  const types = parseTypes(text);
  return { parameters: types.slice(0, -1), result: types.at(-1) ?? DYN };
}

export function formatType({ name, parameters }: Type): string {
  return parameters.length > 0 ? `${name}<${parameters.map(formatType).join(", ")}>` : name;
}

/** The type that holds values of both types, if CEL lets them mix. */
export function unify(a: Type, b: Type): Type | undefined {
  if (a.name === "dyn" || b.name === "dyn") return DYN;
  if (a.name === "null" || b.name === "null") {
    const other = a.name === "null" ? b : a;
    return NOT_NULLABLE.includes(other.name) ? undefined : other;
  }
  if (a.name !== b.name) return undefined;
  const parameters = a.parameters.map((parameter, index) => unify(parameter, b.parameters[index] ?? DYN));
  return parameters.every((parameter) => parameter !== undefined) ? type(a.name, ...parameters) : undefined;
}

/** What a call with these arguments gives, or undefined if the signature does not take them. */
export function resultOf(signature: Signature, args: readonly Type[]): Type | undefined {
  const bound = new Map<string, Type>();
  const takes = (parameter: Type, argument: Type = DYN): boolean => {
    if (isVariable(parameter)) {
      const joined = unify(bound.get(parameter.name) ?? argument, argument);
      if (joined) bound.set(parameter.name, joined);
      return joined !== undefined;
    }
    if (parameter.name !== argument.name) return unify(parameter, argument) !== undefined;
    return parameter.parameters.every((inner, index) => takes(inner, argument.parameters[index]));
  };
  const substitute = (template: Type): Type =>
    isVariable(template)
      ? (bound.get(template.name) ?? DYN)
      : type(template.name, ...template.parameters.map(substitute));

  const { parameters, result } = signature;
  const fits = parameters.length === args.length && parameters.every((each, index) => takes(each, args[index]));
  return fits ? substitute(result) : undefined;
}

const isVariable = ({ name }: Type) => name === "A" || name === "B";
