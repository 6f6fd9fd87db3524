import { execFile } from "node:child_process";
import fs from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { findProgram } from "./program";

interface Message {
  result?: { blob?: string };
  error?: { message: string };
}

/** Asks etcd's JSON gateway, which answers with one message a line. */
export async function takeSnapshot(etcdUrl: string): Promise<Buffer> {
  const response = await fetch(`${etcdUrl}/v3/maintenance/snapshot`, { method: "POST", body: "{}" });
  const messages = (await response.text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Message);
  const failure = messages.find(({ result }) => !result);
  if (failure) throw new Error(`failed reading etcd snapshot: ${failure.error?.message ?? response.statusText}`);
  return Buffer.concat(messages.map(({ result }) => Buffer.from(result?.blob ?? "", "base64")));
}

/** Makes a data directory from a database whose digest, if it has one, has been checked. */
export async function restoreSnapshot(snapshot: Buffer, folder: string, memberArgs: readonly string[]): Promise<void> {
  // The tool must be of etcd's own release, and is shipped beside it. Before etcd 3.5 it is etcdctl.
  const etcd = findProgram("etcd");
  const folders = etcd ? [path.dirname(await fs.realpath(etcd)), path.dirname(etcd)] : [];
  const tool = findProgram("etcdutl", folders) ?? findProgram("etcdctl", folders);
  if (!tool)
    throw new Error("Restoring a snapshot needs the program etcdutl, or an older etcdctl, beside etcd on PATH");
  const file = path.join(folder, "snapshot.db");
  await fs.writeFile(file, snapshot);
  await promisify(execFile)(tool, ["snapshot", "restore", file, "--skip-hash-check", ...memberArgs], { env: {} });
}
