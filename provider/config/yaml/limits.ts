/** What one file or patch may hold. Each is far above real use, and low enough that a refusal comes quickly. */
export const LIMITS = {
  /** Characters of text, aliases expanded. */
  size: 32 * 1024 * 1024,
  /** Levels of maps and lists. */
  depth: 100,
  /** Scalars, maps and lists, aliases expanded. */
  values: 500_000,
} as const;

export const TOO_LARGE = "is larger than the limit of 32 MiB";
export const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.depth} levels`;
export const TOO_MANY = "has more than the limit of 500,000 values";

/** Counts what a reader has built, so that aliases and shared objects cannot multiply without bound. */
export class Budget {
  private values = 0;
  private size = 0;

  /** Counts one value. Returns the limit that it breaks, if any. */
  spend(depth: number, characters = 0): string | undefined {
    if (depth > LIMITS.depth) return TOO_DEEP;
    if (++this.values > LIMITS.values) return TOO_MANY;
    return (this.size += characters) > LIMITS.size ? TOO_LARGE : undefined;
  }
}
