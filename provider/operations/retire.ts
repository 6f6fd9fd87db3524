// The three ways in which a single machine leaves: its own delete, a new machine in its place, and a scale-down.
import { canonicalAddress, isSameAddress, label, type Peer } from "../plan/peer";
import { whyNotOurs } from "../plan/removal";
import type { MachineState } from "./change-machine";
import { BRIEFLY } from "./etcd";
import { glance } from "./look";
import { Marker, removeMark } from "./marks";
import { ifAnswered, type Operation } from "./operation";
import { findLeaver, type Leaver, type Removal, removeMachine, warnNotWiped } from "./remove-machine";

/** The delete of a ConfigApply that no Claim owns. */
export async function removeOwnMachine(operation: Operation, stored: MachineState): Promise<void> {
  const { session, hashKey } = operation;
  if (session.spared.has(canonicalAddress(stored.node))) return;
  if (stored.onDestroy !== "reset") return letGo(operation, stored, [stored.owner]);
  const { machine, sight } = await findLeaver(operation, stored);
  const seen = sight.state === "configured" ? sight : undefined;
  const why = seen && whyNotOurs(seen, [stored.owner]);
  if (why === "taken") return operation.say(`${label(stored)} was not reset: it is another resource's now`);
  if (why) return warnNotWiped(operation, machine, why);
  refuseAfterFailure(operation, `${label(stored)} was not reset`);

  const answered = session.machinesOf(hashKey).filter((peer) => !isSameAddress(peer, stored));
  const named = (stored.cluster?.controlPlanes ?? []).filter((peer) => !isSameAddress(peer, stored));
  const controlPlanes = [...named, ...answered.filter(({ controlPlane }) => controlPlane)];
  const peers = [...new Map(controlPlanes.map((peer) => [canonicalAddress(peer.node), peer])).values()];
  if (sight.state === "silent" && answered.length === 0 && !(await anyAnswers(operation, peers)))
    throw nothingAnswers(label(stored));
  warnNotWiped(operation, machine, sight.state);
  const isDestroy = !session.hasProgram && !stored.cluster?.external;
  const { health, gates, drain } = stored.cluster ?? {};
  await removeMachine(operation, {
    machine,
    seen,
    peers,
    staying: [],
    health,
    gates,
    drain,
    wipes: true,
    isDestroy,
    mayEndEtcd: true,
  });
}

async function anyAnswers(operation: Operation, peers: readonly Peer[]): Promise<boolean> {
  return (await Promise.all(peers.map((peer) => ifAnswered(operation.connect(peer).version(BRIEFLY))))).some(Boolean);
}

export function nothingAnswers(who: string): Error {
  return new Error(
    `${who} cannot be reset, since no machine of the cluster answers. The secrets stay in the state. Fix: restore the ` +
      'connection. If the machines are gone for good, run `pulumi up` with onDestroy: "leave", and then delete them',
  );
}

/** The resource that failed may be the one that was to take over. */
export function refuseAfterFailure({ session }: Pick<Operation, "session">, what: string): void {
  if (session.hasFailure)
    throw new Error(`${what}, since another resource failed in this run. Mend that, and run \`pulumi up\` again`);
}

/** Removes our mark from a machine that answers at once, so that another stack may take it. */
export async function letGo(
  operation: Operation,
  machine: Peer,
  owners: readonly (string | undefined)[],
): Promise<void> {
  const seen = await glance(operation, machine);
  if (seen.state === "configured" && seen.mark && owners.includes(seen.mark.owner))
    await removeMark(operation, machine);
}

/** Lets go of a machine that has a delete of its own still to come, so that this leaves it alone too. */
export async function disown(
  operation: Operation,
  machine: Leaver,
  owners: readonly (string | undefined)[],
): Promise<void> {
  operation.session.spared.add(canonicalAddress(machine.node));
  const seen = await glance(operation, machine);
  if (seen.state !== "configured" || seen.identity.nodeId !== machine.identity.nodeId || whyNotOurs(seen, owners))
    return;
  await new Marker(operation, seen, { stack: "", owner: "" }).write(machine);
}

export interface Retirement extends Pick<Removal, "peers" | "health" | "wipes" | "beforeStep" | "gates" | "drain"> {
  /** Those that the machine's mark may name. */
  readonly owners: readonly (string | undefined)[];
  readonly staying?: Removal["staying"];
  /** Another node in the program uses this address, so a machine that is still there must not be touched. */
  readonly isReassigned?: boolean;
}

/**
 * Takes out a machine that the program has dropped or replaced. Pulumi deletes its VM afterwards and tells us nothing,
 * so its etcd member goes even if it cannot be wiped. Returns false for the last member, which has to stay.
 */
export async function retire(operation: Operation, stored: Leaver, retirement: Retirement): Promise<boolean> {
  const { owners, staying = [], isReassigned } = retirement;
  if (!retirement.wipes && !stored.controlPlane) return true;
  const { machine, sight } = await findLeaver(operation, stored);
  const seen = sight.state === "configured" ? sight : undefined;
  const why = seen && whyNotOurs(seen, owners);
  if (why === "taken" || (isReassigned && (seen || sight.state === "silent"))) {
    operation.say(`${label(stored)} was left alone: it is another resource's now`);
    return true;
  }
  if (retirement.wipes) warnNotWiped(operation, machine, why ?? sight.state);
  const wipes = retirement.wipes && !why;
  const isDone = await removeMachine(operation, { ...retirement, machine, seen, staying, wipes, insistsOnDrain: true });
  if (isDone && seen && !wipes) await letGo(operation, machine, owners);
  return isDone;
}
