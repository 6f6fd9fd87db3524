// What the control planes say of etcd.
import { type EtcdMember, isRefusal, parseAddress, type Service, type TalosClient } from "../clients/talos";
import { blankAddressOf, label, type Peer } from "../plan/peer";
import { type EtcdPeer, IF_ALL_ARE_LOST, IF_QUORUM_IS_LOST } from "../plan/recovery";
import { ifAnswered, NotYet, type Operation } from "./operation";

export interface EtcdView {
  readonly peer: EtcdPeer;
  readonly client: TalosClient;
  /** Whether the machine answered, as a configured one of this cluster. */
  readonly answers: boolean;
  readonly service?: Service;
  /** Known while its etcd runs. */
  readonly id?: bigint;
}

/** One silent machine must not hold up the questions to the others. */
export const BRIEFLY = { timeoutMs: 5000 };

export function survey(operation: Operation, peers: readonly Peer[]): Promise<EtcdView[]> {
  return Promise.all(
    peers.map(async (peer) => {
      const client = operation.connect(peer);
      const services = await ifAnswered(client.services(BRIEFLY));
      const service = services?.find(({ id }) => id === "etcd");
      const id = service?.state === "Running" ? await memberIdOf(client) : undefined;
      return { peer, client, answers: !!services, service, id };
    }),
  );
}

/** Talos keeps the id only while etcd is healthy. A learner, or a member without quorum, still tells its status. */
async function memberIdOf(client: TalosClient): Promise<bigint | undefined> {
  return (await ifAnswered(client.etcdMemberId(BRIEFLY))) ?? (await ifAnswered(client.etcdStatus(BRIEFLY)))?.memberId;
}

export const isRunning = ({ service }: EtcdView) => service?.state === "Running";
export const isHealthy = (view: EtcdView) => isRunning(view) && view.service?.healthy === true;

export async function hasEtcd(operation: Operation, peers: readonly Peer[]): Promise<boolean> {
  return (await survey(operation, peers)).some(isRunning);
}

/** The members, and the client that listed them. It takes a leader, so an answer also proves quorum. */
export async function listMembers(views: readonly EtcdView[]): Promise<{ members: EtcdMember[]; client: TalosClient }> {
  for (const { client } of views.filter(isRunning)) {
    const members = await ifAnswered(client.etcdMembers(BRIEFLY));
    if (members) return { members, client };
  }
  const isNowhere = views.every(({ service }) => service?.state === "Preparing");
  if (isNowhere) throw new NotYet("no control plane has an etcd", IF_ALL_ARE_LOST);
  throw new NotYet(`etcd has no quorum: ${describeUnhealthy(views) || "no member has a leader"}`, IF_QUORUM_IS_LOST);
}

/** The hosts of a member's peer URLs. */
export const hostsOf = ({ peerUrls }: EtcdMember) =>
  peerUrls.flatMap((url) => URL.parse(url)?.hostname.replace(/^\[|\]$/g, "") ?? []);

/** Whether a control plane holds etcd's data. Throws `NotYet` while it cannot tell. */
export async function hasEtcdData(operation: Operation, view: EtcdView): Promise<boolean> {
  const { peer, client, answers, service } = view;
  const doubt = `${label(peer)} may hold an etcd already`;
  if (isRunning(view)) return true;
  if (!answers) {
    if ((await operation.environment.probe(blankAddressOf(peer), BRIEFLY)).state === "maintenance") return false;
    throw new NotYet(`${doubt}, and does not answer`);
  }
  // Until the service has got this far, the disk with its data may not be mounted.
  if (!service || ["Initialized", "Starting", "Waiting"].includes(service.state)) {
    throw new NotYet(`${doubt}: ${describeService("etcd", service)}`);
  }
  return client.etcdHasData();
}

/**
 * Whether any of these control planes holds etcd's data. Throws `NotYet` unless one does, or all say that they do not.
 * One that the program has dropped or replaced, and that is silent, counts as dead.
 */
export async function anyHasEtcdData(operation: Operation, views: readonly EtcdView[]): Promise<boolean> {
  if (views.some(isRunning)) return true;
  const living = views.filter(({ peer, answers }) => answers || !peer.departed);
  for (const view of living) if (await hasEtcdData(operation, view)) return true;
  return false;
}

export function describeUnhealthy(views: readonly EtcdView[]): string {
  const describe = ({ peer, answers, service }: EtcdView) =>
    `${label(peer)}${answers ? `: ${describeService("etcd", service)}` : " does not answer"}`;
  return views
    .filter((view) => !isHealthy(view))
    .map(describe)
    .join("; ");
}

export function describeService(id: string, service: Service | undefined): string {
  if (!service) return `service ${id} has not started`;
  return `service ${id} is ${service.state === "Running" ? "not healthy" : service.state}: ${service.lastMessage}`;
}

/** The members that none of these machines owns up to. */
export function unaccounted(members: readonly EtcdMember[], views: readonly EtcdView[]): EtcdMember[] {
  return members.filter((member) => !views.some(({ id }) => id === member.id));
}

/** Whether the member is this machine's, by its name or else by a host that none of `others` has. */
export function belongsTo(
  member: EtcdMember,
  machine: { node: string; hostname?: string },
  others: readonly Peer[],
): boolean {
  if (member.hostname === machine.hostname) return true;
  const hostOf = ({ node }: { node: string }) => parseAddress(node).host;
  const host = hostOf(machine);
  return hostsOf(member).includes(host) && !others.some((other) => hostOf(other) === host);
}

export async function removeMember(client: TalosClient, { id }: EtcdMember): Promise<void> {
  try {
    await client.etcdRemoveMember(id);
  } catch (error) {
    if (!isRefusal(error, "NOT_FOUND")) throw error;
  }
}
