import { KINDS, type Type } from "../model";

interface Vocabulary {
  /** The names of Talos's fields, and of ours around a patch. They are no secret, whoever writes them. */
  readonly fieldNames: ReadonlySet<string>;
  /** Kinds, operations, directives and formats. */
  readonly keywords: ReadonlySet<string>;
  /** Each word of an enum, by its lower case. */
  readonly enumValues: ReadonlyMap<string, string>;
}

const PATCH_FIELDS = ["$patch", "patch", "patches", "format", "document", "recipe", "options", "op", "from", "value"];

const PATCH_WORDS = ["add", "remove", "replace", "move", "copy", "test", "delete", "strategic", "json6902", "merge"];

let known: Vocabulary | undefined;

/** The words that the model gives a meaning. */
export function vocabulary(): Vocabulary {
  if (known) return known;
  const [fieldNames, enumValues] = [new Set(PATCH_FIELDS), new Map<string, string>()];
  const visit = (type: Type): void => {
    if (type.kind === "list" || type.kind === "map") visit(type.item);
    else if (type.kind === "enum") type.values.forEach((value) => enumValues.set(value.toLowerCase(), value));
    else if (type.kind === "struct") {
      for (const [name, field] of type.fields) {
        fieldNames.add(name);
        visit(field);
      }
    }
  };
  KINDS.forEach(visit);
  return (known = { fieldNames, enumValues, keywords: new Set([...KINDS.keys(), ...PATCH_WORDS]) });
}
