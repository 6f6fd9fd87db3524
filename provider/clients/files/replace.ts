import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";

/**
 * Writes a file whole or not at all, through a link if it is one. It keeps its mode. A new file takes the mode of
 * `origin`, whose secrets it may hold.
 */
export function replaceFile(path: string, text: string, origin: string): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new Error(`${path} cannot be written: it is not a regular file`);
  const target = existing ? fs.realpathSync(path) : path;
  const staged = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    if (existing) fs.accessSync(target, fs.constants.W_OK);
    fs.writeFileSync(staged, text, { flag: "wx", mode: 0o600, flush: true });
    fs.chmodSync(staged, existing ? existing.mode : (fs.statSync(origin).mode & 0o666) | 0o600);
    fs.renameSync(staged, target);
  } catch (cause) {
    fs.rmSync(staged, { force: true });
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new Error(`${path} cannot be written: ${code === "ENOENT" ? "its folder does not exist" : message}`, {
      cause,
    });
  }
}
