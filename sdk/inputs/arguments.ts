import { parseAddress } from "../../provider/config/api-address";
import { isMapping } from "../../provider/core/value";
import { parseDuration } from "../../provider/core/duration";
import { ConfigError, type ProblemFields } from "../../provider/core/problem";
import { nearest } from "../../provider/core/suggest";
import { isUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { Peer } from "../../provider/lifecycle/access";

/**
 * Reads a resource's resolved arguments, and gathers all that is wrong with them. A JavaScript program has had no
 * compiler look at them. An unknown value passes every check, and is returned as it is.
 */
export class Arguments {
  private readonly read = new Set<string>();
  private readonly problems: ProblemFields[] = [];

  constructor(
    private readonly values: Readonly<Record<string, unknown>>,
    private readonly prefix = "",
  ) {}

  refuse(key: string, message: string, fix?: string): void {
    this.problems.push({ path: this.prefix + key, message, fix });
  }

  /** `parse` throws a `ConfigError` for a bad value. Without a `fallback` the argument is required. */
  parsed<T>(key: string, parse: (value: unknown, path: string) => T, ...fallback: [NoInfer<T>] | []): T {
    this.read.add(key);
    const value = this.values[key];
    if (value === undefined || value === null) {
      if (fallback.length === 0) this.refuse(key, "is required");
      return fallback[0] as T;
    }
    try {
      return isUnknown(value) ? (value as T) : parse(value, this.prefix + key);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      this.problems.push(...error.problems);
      return value as T;
    }
  }

  optional<T>(key: string, parse: (value: unknown, path: string) => T): T | undefined {
    return this.parsed<T | undefined>(key, parse, undefined);
  }

  /** Throws if anything was wrong, an argument that nothing has read included. `others` are read elsewhere. */
  finish(others: readonly string[] = []): void {
    const known = [...this.read, ...others, ...(this.prefix ? [] : ["secrets"])];
    for (const key of Object.keys(this.values).filter((name) => !known.includes(name))) {
      const guess = nearest(key, known);
      this.refuse(key, "is not an option", guess ? `did you mean ${guess}?` : `the options are ${known.join(", ")}`);
    }
    if (this.problems.length > 0) throw new ConfigError(this.problems);
  }
}

type Parser<T> = (value: unknown, path: string) => T;

function refusal(path: string, value: unknown, expected: string): ConfigError {
  const shown = typeof value === "object" ? (Array.isArray(value) ? "a list" : "an object") : JSON.stringify(value);
  return new ConfigError([{ path, message: `must be ${expected}, not ${shown}` }]);
}

export const text: Parser<string> = (value, path) => {
  if (typeof value === "string" && value !== "") return value;
  throw refusal(path, value, "text that is not empty");
};

/** Some providers number their VMs. */
export const identifier: Parser<string> = (value, path) =>
  text(typeof value === "number" ? String(value) : value, path);

export const flag: Parser<boolean> = (value, path) => {
  if (typeof value === "boolean") return value;
  throw refusal(path, value, "true or false");
};

export const count: Parser<number> = (value, path) => {
  if (Number.isSafeInteger(value) && (value as number) >= 1) return value as number;
  throw refusal(path, value, "a whole number, 1 or more");
};

export const address: Parser<string> = (value, path) => {
  parseAddress(value, path);
  return value as string;
};

/** A `Duration` in seconds. It may be zero. */
export const pause: Parser<number> = (value, path) => {
  const days = typeof value === "string" ? /^(\d+)d$/.exec(value)?.[1] : undefined;
  const nanoseconds = typeof value === "string" ? parseDuration(value) : undefined;
  const seconds = typeof value === "number" ? value : days ? Number(days) * 86400 : Number(nanoseconds) / 1e9;
  if (seconds >= 0 && seconds <= 100 * 365 * 86400) return seconds;
  throw refusal(path, value, 'a duration of up to 100 years, such as "90s", "10m" or "30d", or a number of seconds');
};

/** A `Duration` in seconds. */
export const duration: Parser<number> = (value, path) => {
  const seconds = pause(value, path);
  if (seconds >= 1) return seconds;
  throw refusal(path, value, "one second or more");
};

export function oneOf<const T extends string>(...choices: readonly T[]): Parser<T> {
  return (value, path) => {
    if (choices.includes(value as T)) return value as T;
    throw refusal(path, value, `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`);
  };
}

export function listOf<T>(item: Parser<T>, { mayBeEmpty = false } = {}): Parser<T[]> {
  return (value, path) => {
    if (!Array.isArray(value)) throw refusal(path, value, "a list");
    if (value.length === 0 && !mayBeEmpty) throw new ConfigError([{ path, message: "must not be empty" }]);
    return (value as unknown[]).map((each, index) => (isUnknown(each) ? (each as T) : item(each, `${path}[${index}]`)));
  };
}

/** Reads a list of `NodeAddress`. Each machine is named by its address, and an unknown list is one unknown machine. */
export function readPeers(args: Arguments, key: string, { required = true } = {}): Peer[] {
  const parse: Parser<Peer[]> = (list, path) =>
    listOf((value) => value, { mayBeEmpty: !required })(list, path).map((value, index) => {
      const fields = new Arguments(isMapping(value) ? value : { node: value }, `${path}[${index}].`);
      const [node, endpoint] = [fields.parsed("node", address), fields.optional("endpoint", address)];
      fields.finish();
      return { name: node, node, endpoint };
    });
  const peers = required ? args.parsed(key, parse) : args.parsed(key, parse, []);
  return Array.isArray(peers) ? peers : [{ name: UNKNOWN, node: UNKNOWN }];
}

export function url(...protocols: readonly string[]): Parser<string> {
  return (value, path) => {
    if (protocols.includes(URL.parse(text(value, path))?.protocol ?? "")) return value as string;
    // A URL may hold a password, so it is not quoted.
    throw new ConfigError([{ path, message: `must be a URL that starts with ${protocols.join("// or ")}//` }]);
  };
}
