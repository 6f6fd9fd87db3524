import { V1ALPHA1 } from "../document";
import { isAvailable } from "../model/availability";
import { KINDS } from "../model/kinds";
import type { StructType, Traits, Type } from "../model/types";
import { formatPath, type Path, type ProblemFields } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { formatVersion, type Version } from "../../core/version";

export type Advice = Pick<ProblemFields, "message" | "fix">;

/** Text that is copied from a web page often has these, and they look like spaces. */
export const NO_BREAK_SPACE = { pattern: /\u00a0/, fix: "replace the no-break spaces (U+00A0) with plain ones" };

export function tooNew(what: string, since: Version, os: Version, backport?: Traits["backport"]): Advice {
  const first = formatVersion(since);
  const also = backport ? ` (and ${formatVersion(backport)})` : "";
  return {
    message: `${what} came with Talos ${first}${also}, and the OS version is ${formatVersion(os)}`,
    fix: `remove it, or set osVersion to ${first} or later`,
  };
}

export function unknownKind(kind: string): Advice {
  const suggestion = KINDS.has(`${kind}Config`) ? `${kind}Config` : nearest(kind, KINDS.keys());
  const fix = suggestion && suggestion !== V1ALPHA1 ? `did you mean "${suggestion}"?` : undefined;
  return { message: `unknown kind "${kind}"`, fix };
}

/** The paths of the fields called `key`, at any depth. */
function* homes(type: Type, key: string, path: Path): Generator<Path> {
  if (type.kind === "list") yield* homes(type.item, key, [...path, 0]);
  if (type.kind !== "struct") return;
  for (const [name, field] of type.fields) {
    if (name === key) yield [...path, name];
    yield* homes(field, key, [...path, name]);
  }
}

/** For a key that `parent`, at `path` in a document of type `root`, lacks: it is misspelt, or at the wrong level. */
export function unknownField(key: string, parent: StructType, path: Path, root: StructType, os: Version): Advice {
  if (key === "$patch") {
    return {
      message: "unknown directive",
      fix: "use $patch: delete or $patch: replace, and only in a strategic patch",
    };
  }
  const message = `unknown field "${key}"`;
  if (NO_BREAK_SPACE.pattern.test(key)) return { message, fix: NO_BREAK_SPACE.fix };
  const known = [...parent.fields].filter(([, field]) => isAvailable(field, os)).map(([name]) => name);
  const suggestion = nearest(key, known) ?? nearest(key, parent.fields.keys());
  const shared = (home: Path) => path.filter((step, index) => step === home[index]).length;
  const [home] = [...homes(root, key, [])].sort((a, b) => shared(b) - shared(a) || a.length - b.length);
  const move = home && `it belongs at ${formatPath(home).replaceAll("[0]", "[]")}`;
  if (suggestion) return { message, fix: `did you mean "${suggestion}"?${move ? ` If not, ${move}` : ""}` };
  if (move) return { message, fix: `check the indentation: ${move}` };
  return { message, fix: known.length > 0 ? `use one of ${known.join(", ")}` : "write {} here" };
}

export const JS_COMMENT = {
  pattern: /^ *\/[/*]/,
  advice: { message: "the line is a JavaScript comment", fix: "start a comment with #" },
};
