// The looks that plans are made from. They are brief, since the engine checks one resource at a time.
import { hasUnknown } from "../core/unknown";
import { blankAddressOf, type Peer } from "../plan/peer";
import { type Sight, UNREAD } from "../plan/sight";
import type { Access } from "./access";
import { inBatches } from "./in-batches";
import { glance } from "./look";
import { Operation } from "./operation";
import type { Session } from "./session";

export interface Surveying {
  readonly session: Session;
  /** Absent while the secrets are unknown. Then only a TLS handshake can be made. */
  readonly access?: Access;
  /** The secrets are yet to be generated, so no configured machine trusts them. */
  readonly secretsAreNew?: boolean;
  readonly isPreview: boolean;
  readonly readsNothing: boolean;
}

/** In seconds. An update acts on what it sees, so it gives a slow machine longer. */
const PATIENCE = { preview: 3, update: 10 };

export async function lookAt(
  { session, access, secretsAreNew, isPreview, readsNothing }: Surveying,
  peer: Peer,
): Promise<Sight> {
  if (readsNothing || hasUnknown([peer.node, peer.endpoint, peer.firstContact])) return UNREAD;
  const patience = isPreview ? PATIENCE.preview : PATIENCE.update;
  if (access) return Operation.run(session, access, patience, (operation) => glance(operation, peer));
  const { state } = await session.environment.probe(blankAddressOf(peer), { timeoutMs: patience * 1000 });
  if (state === "configured") return secretsAreNew ? { state: "foreign" } : UNREAD;
  return { state: state === "maintenance" ? "blank" : "silent" };
}

/** Control planes first: if none of them answers, the network is down, and the rest is not waited for. */
export async function lookAtAll(surveying: Surveying, machines: readonly (Peer & { controlPlane: boolean })[]) {
  const sights = new Map<Peer, Sight>();
  const visit = (group: readonly Peer[]) =>
    inBatches(group, async (machine) => void sights.set(machine, await lookAt(surveying, machine)));
  await visit(machines.filter(({ controlPlane }) => controlPlane));
  const isCutOff = sights.size > 0 && [...sights.values()].every(({ state }) => state === "silent");
  if (!isCutOff) await visit(machines.filter(({ controlPlane }) => !controlPlane));
  return machines.map((machine): Sight => sights.get(machine) ?? { state: "silent" });
}
