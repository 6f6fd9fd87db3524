const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1_000n,
  µs: 1_000n,
  μs: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};
const PART = /(\d{0,30})(?:\.(\d*))?(ns|us|µs|μs|ms|s|m|h)/y;

/** Go's `time.ParseDuration`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const body = text.replace(/^[-+]/, "");
  if (body === "0") return 0n;
  if (body === "") return undefined;
  let total = 0n;
  for (PART.lastIndex = 0; PART.lastIndex < body.length;) {
    const [, whole = "", digits = "", unit = ""] = PART.exec(body) ?? [];
    const scale = NANOSECONDS[unit];
    if (!scale || whole + digits === "") return undefined;
    const fraction = digits.slice(0, 18);
    total += BigInt(whole) * scale + (BigInt(fraction) * scale) / 10n ** BigInt(fraction.length);
  }
  const signed = text.startsWith("-") ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

/** As Go prints a duration: `1h0m0s`, `1m30s`, `1.5ms`. */
export function formatDuration(nanoseconds: bigint): string {
  if (nanoseconds < 0n) return `-${formatDuration(-nanoseconds)}`;
  if (nanoseconds === 0n) return "0s";
  if (nanoseconds < 1_000n) return `${nanoseconds}ns`;
  if (nanoseconds < 1_000_000n) return `${decimal(nanoseconds, 3)}µs`;
  if (nanoseconds < 1_000_000_000n) return `${decimal(nanoseconds, 6)}ms`;
  const minutes = nanoseconds / 60_000_000_000n;
  const hours = minutes / 60n;
  return `${hours ? `${hours}h` : ""}${minutes ? `${minutes % 60n}m` : ""}${decimal(nanoseconds % 60_000_000_000n, 9)}s`;
}

function decimal(value: bigint, places: number): string {
  const digits = String(value).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

const DAY_SECONDS = 86_400;

/** A Go duration, whole days such as `30d`, or a number of seconds. Undefined for all else, and beyond 100 years. */
export function secondsOf(value: unknown): number | undefined {
  const days = typeof value === "string" ? /^(\d+)d$/.exec(value)?.[1] : undefined;
  const nanoseconds = typeof value === "string" ? parseDuration(value) : undefined;
  const seconds = typeof value === "number" ? value : days ? Number(days) * DAY_SECONDS : Number(nanoseconds) / 1e9;
  return seconds >= 0 && seconds <= 100 * 365 * DAY_SECONDS ? seconds : undefined;
}
