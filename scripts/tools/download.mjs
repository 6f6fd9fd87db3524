import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

async function download(url) {
  const response = await fetch(url).catch((cause) => {
    throw new Error(`cannot download ${url}: put the program on PATH, or install micromamba`, { cause });
  });
  if (!response.ok) throw new Error(`cannot download ${url}: HTTP ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** A checksum file has a `HASH  NAME` line for each download, or one bare hash. */
function publishedHash(checksums, name) {
  const lines = checksums.split("\n").map((line) => line.trim().split(/\s+\*?/));
  return lines.find(([hash, file]) => hash && (file === undefined || path.posix.basename(file) === name))?.[0];
}

/** Writes a release's program to `target`, once its SHA-256 is the published one. */
export async function downloadRelease({ url, checksums, member }, target) {
  const [bytes, sums] = await Promise.all([download(url), download(checksums)]);
  if (createHash("sha256").update(bytes).digest("hex") !== publishedHash(String(sums), path.posix.basename(url))) {
    throw new Error(`${url} does not have the checksum that ${checksums} gives`);
  }
  const program = member ? execFileSync("tar", ["-xzOf", "-", member], { input: bytes, maxBuffer: Infinity }) : bytes;
  fs.writeFileSync(target, program, { mode: 0o755 });
}
