/** The command's exit codes. */
export const EXIT = {
  fine: 0,
  /** The input is invalid, the configs differ, or the work failed. */
  failed: 1,
  /** The command line is wrong, or names a file that cannot be read. */
  usage: 2,
} as const;

/** A command line that cannot work, for a reason that the argument parser does not see. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
