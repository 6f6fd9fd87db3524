import { encrypterFor } from "../clients/files/age";
import { TalosClient } from "../clients/talos";
import { printable } from "../config/diff";
import { formatBytes, NoSnapshot, saveSnapshot } from "../operations/snapshot";
import type { TalosContext } from "../pki";
import { isSameAddress, label, type Peer, peerOf } from "../plan/peer";
import { EXIT, UsageError } from "./exit";
import { reporting } from "./print";
import type { TalosconfigFlags } from "./talosconfig-flags";
import { namesNoMachine, readTalosconfig } from "./talosconfig-input";

export interface SnapshotFlags extends TalosconfigFlags {
  readonly out: string;
  readonly recipient?: readonly string[];
  readonly node?: string;
  readonly copyDatabase?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

export function runSnapshot(flags: SnapshotFlags): Promise<number> {
  return reporting(false, EXIT.usage, async () => {
    const { out: path, recipient = [], copyDatabase: copiesDatabase } = flags;
    if (path === "-" || path === "") throw new UsageError("--out must name a file");
    const encrypt = await encrypterFor(recipient, "--recipient");
    const context = await readTalosconfig(flags);
    const interruption = new AbortController();
    const { signal } = interruption;
    const sources = controlPlanesOf(context, flags.node).map((peer) => ({
      peer,
      client: TalosClient.connect(peer, context),
    }));
    // Ending the calls lets the half-written file be removed.
    const closeAll = () => sources.forEach(({ client }) => client.close());
    for (const name of SIGNALS) process.once(name, () => (interruption.abort(), closeAll()));
    const progress = progressLine();
    try {
      const saving = saveSnapshot(sources, { path, encrypt, copiesDatabase, onProgress: progress.show });
      const { from, bytes } = await saving.finally(progress.end);
      const what = `${copiesDatabase ? "a copy of etcd's database" : "a snapshot of etcd"} from ${label(from)}`;
      console.log(printable(`${path}: ${what}, ${formatBytes(bytes)}${recipient.length > 0 ? ", encrypted" : ""}`));
      return EXIT.fine;
    } catch (error) {
      if (signal.aborted) throw new Error("interrupted, and nothing was saved");
      if (!(error instanceof NoSnapshot)) throw error;
      const fix =
        error.kind === "failed" || copiesDatabase
          ? ""
          : ". If etcd has lost its quorum, --copy-database saves a survivor's data";
      throw new Error(printable(`no control plane gave a snapshot: ${error.message}${fix}`));
    } finally {
      closeAll();
    }
  });
}

function controlPlanesOf(context: TalosContext, wanted: string | undefined): Peer[] {
  const { fleet = [], endpoints, nodes = [] } = context;
  const listed = fleet.filter(({ type }) => type !== "worker").map(peerOf);
  const direct = endpoints.map((node) => ({ name: node, node }));
  const all = [...listed, ...direct.filter((peer) => !listed.some((each) => isSameAddress(each, peer)))];
  if (wanted !== undefined) {
    const known = [...fleet, ...all];
    const peer =
      known.find(({ name }) => name === wanted) ?? known.find((each) => isSameAddress(each, { node: wanted }));
    return [peer ?? { name: wanted, node: wanted }];
  }
  if (all.length + nodes.length === 0) throw namesNoMachine(context);
  return all.length > 0 ? all : nodes.map((node) => ({ name: node, node }));
}

/** On a terminal one line is rewritten. A log gets a new line now and then. */
function progressLine() {
  const { isTTY } = process.stderr;
  let shownAt = -Infinity;
  return {
    show: (bytes: number, from: Peer) => {
      if (performance.now() - shownAt < (isTTY ? 200 : 10_000)) return;
      shownAt = performance.now();
      const line = printable(`${formatBytes(bytes)} received from ${label(from)}`);
      process.stderr.write(isTTY ? `\r${line}\x1b[K` : `${line}\n`);
    },
    end: () => void (isTTY && process.stderr.write("\r\x1b[K")),
  };
}
