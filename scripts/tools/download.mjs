import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** The makers' site gave no file, so another source may be tried. */
export class Unavailable extends Error {}

async function download(url) {
  const response = await fetch(url).catch((cause) => {
    throw new Unavailable(`cannot download ${url}`, { cause });
  });
  if (!response.ok) throw new Unavailable(`cannot download ${url}: HTTP ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** A checksum file has a `HASH  NAME` line for each download, or one bare hash. */
function publishedHash(checksums, name) {
  const lines = checksums.split("\n").map((line) => line.trim().split(/\s+\*?/));
  return lines.find(([hash, file]) => hash && (file === undefined || path.posix.basename(file) === name))?.[0];
}

/** Moves each member of an archive into `folder`: a file itself, or what a folder holds. */
function unpack(archive, members, folder) {
  const unpacked = fs.mkdtempSync(`${folder}-`);
  try {
    execFileSync("tar", ["-xzf", "-", "-C", unpacked, ...members], { input: archive });
    for (const member of members.map((name) => path.join(unpacked, name))) {
      const isFolder = fs.statSync(member).isDirectory();
      const files = isFolder ? fs.readdirSync(member).map((name) => path.join(member, name)) : [member];
      for (const file of files) fs.renameSync(file, path.join(folder, path.basename(file)));
    }
  } finally {
    fs.rmSync(unpacked, { recursive: true, force: true });
  }
}

/**
 * Writes a release's program to `target`, once its SHA-256 is the published one. The other `members` of an archive go
 * beside it.
 */
export async function downloadRelease({ url, checksums, members }, target) {
  const sums = String(await download(checksums));
  const bytes = await download(url);
  if (createHash("sha256").update(bytes).digest("hex") !== publishedHash(sums, path.posix.basename(url))) {
    throw new Error(`${url} does not have the checksum that ${checksums} gives`);
  }
  fs.mkdirSync(path.dirname(target), { recursive: true });
  if (members) unpack(bytes, members, path.dirname(target));
  else fs.writeFileSync(target, bytes, { mode: 0o755 });
}
