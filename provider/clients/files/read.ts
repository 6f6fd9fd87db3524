import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { ConfigError } from "../../core/problem";

/** A file that is missing or cannot be opened, as opposed to one whose content is wrong. */
export class UnreadableFileError extends ConfigError {}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "this is a folder, not a file",
  EACCES: "there is no permission to read it",
};

/** A file's bytes. A relative path starts at the working directory, which for a Pulumi program is its project. */
export function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw unreadable(path, cause as NodeJS.ErrnoException);
  }
}

export function unreadable(path: string, cause: NodeJS.ErrnoException): UnreadableFileError {
  const { code = "", message } = cause;
  const where = resolve(path) === path ? "" : ` (looked for ${resolve(path)})`;
  const problem = { source: { name: path }, message: `cannot be read: ${REASONS[code] ?? message}${where}` };
  return new UnreadableFileError([problem], { cause });
}
