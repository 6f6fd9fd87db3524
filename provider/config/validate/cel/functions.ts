/** Signatures by name. A method's name starts with a dot, and its first parameter is the receiver. */
export type Functions = Readonly<Record<string, readonly string[]>>;

const closed = (types: string) => types.split(" ").map((name) => `${name}, ${name} -> ${name}`);
const conversions = (result: string, types: string) => types.split(" ").map((name) => `${name} -> ${result}`);
const named = (names: string, signatures: string[]) =>
  Object.fromEntries(names.split(" ").map((name) => [name, signatures]));

const ORDERED = ["bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration"];
const DATE_PART = ["timestamp -> int", "timestamp, string -> int"];

/** CEL's standard definitions. Talos adds no extension library, and does not compare numbers of two types. */
export const STANDARD_FUNCTIONS: Functions = {
  "?:": ["bool, A, A -> A"],
  "!_": ["bool -> bool"],
  "-_": ["int -> int", "double -> double"],
  ...named("&& ||", closed("bool")),
  ...named("== !=", ["A, A -> bool"]),
  ...named(
    "< <= > >=",
    ORDERED.map((name) => `${name}, ${name} -> bool`),
  ),
  "+": [
    ...closed("int uint double string bytes duration list<A>"),
    "timestamp, duration -> timestamp",
    "duration, timestamp -> timestamp",
  ],
  "-": [...closed("int uint double duration"), "timestamp, timestamp -> duration", "timestamp, duration -> timestamp"],
  ...named("* /", closed("int uint double")),
  "%": closed("int uint"),
  in: ["A, list<A> -> bool", "A, map<A, B> -> bool"],
  "[]": ["list<A>, int -> A", "map<A, B>, A -> B"],
  ...named("size .size", conversions("int", "string bytes list<A> map<A,B>")),
  ...named("matches .matches .contains .startsWith .endsWith", ["string, string -> bool"]),
  ...named(".getFullYear .getMonth .getDayOfYear .getDayOfMonth .getDate .getDayOfWeek", DATE_PART),
  ...named(".getHours .getMinutes .getSeconds .getMilliseconds", [...DATE_PART, "duration -> int"]),
  bool: conversions("bool", "bool string"),
  bytes: conversions("bytes", "bytes string"),
  double: conversions("double", "double int uint string"),
  duration: conversions("duration", "duration string"),
  dyn: ["A -> dyn"],
  int: conversions("int", "int uint double string duration timestamp"),
  string: conversions("string", ORDERED.join(" ")),
  timestamp: conversions("timestamp", "timestamp int string"),
  type: ["A -> type"],
  uint: conversions("uint", "uint int double string"),
};

/** The cel-go of Talos 1.14 no longer has these. */
export const RETIRED_FUNCTIONS: Functions = { duration: ["int -> duration"] };

export const OPTIONAL_FUNCTIONS: Functions = {
  "[]": ["optional<list<A>>, int -> optional<A>", "optional<map<A, B>>, A -> optional<B>"],
  "[?]": [
    "list<A>, int -> optional<A>",
    "map<A, B>, A -> optional<B>",
    "optional<list<A>>, int -> optional<A>",
    "optional<map<A, B>>, A -> optional<B>",
  ],
  ...named("optional.of optional.ofNonZeroValue", ["A -> optional<A>"]),
  "optional.none": ["-> optional<A>"],
  ...named("optional.unwrap .unwrapOpt", ["list<optional<A>> -> list<A>"]),
  ...named(".first .last", ["list<A> -> optional<A>"]),
  ".hasValue": ["optional<A> -> bool"],
  ".value": ["optional<A> -> A"],
  ".or": closed("optional<A>"),
  ".orValue": ["optional<A>, A -> A"],
};
