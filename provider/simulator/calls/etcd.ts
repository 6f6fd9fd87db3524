import { once } from "node:events";
import { formatAddress } from "../../config/api-address";
import { pause } from "../../clients/kubernetes/wait";
import type { Request } from "../../clients/talos/wire";
import { type Etcd, isUp, type Member, NO_LEADER } from "../etcd";
import type { Machine } from "../machine/machine";
import { leaveEtcd } from "../machine/sequences";
import { Refusal } from "../refusal";
import { databaseSize, receive, recoveryFailure, snapshotOf } from "../snapshot";
import { sleep } from "../world";
import { ADMIN, BACKUP_ROLE, type Caller, type Handlers, only, OPERATOR, READER } from "./handler";

type Names =
  | "Bootstrap"
  | "EtcdMemberList"
  | "EtcdStatus"
  | "EtcdLeaveCluster"
  | "EtcdRemoveMemberByID"
  | "EtcdForfeitLeadership"
  | "EtcdSnapshot"
  | "EtcdRecover";

const BACKUP = [...READER, BACKUP_ROLE];

/** Talos would first keep dialling until its own deadline. */
const noEtcd = () => new Refusal("UNKNOWN", "error building etcd client: context deadline exceeded");

/** The machine's own member. One whose health check fails still answers. */
function localMember({ etcdData, boot }: Machine): Member {
  if (!etcdData?.etcd.members.includes(etcdData) || boot?.etcd !== "running") throw noEtcd();
  return etcdData;
}

const timedOut = () => new Refusal("DEADLINE_EXCEEDED", "context deadline exceeded");

/** As `localMember`, but a call that comes before etcd's first start hangs until that. */
async function awaitMember({ machine, signal }: Caller): Promise<Member> {
  const boot = machine.boot!;
  if (machine.etcdData || boot.etcd !== "waiting") return localMember(machine);
  const over = new AbortController();
  void pause(machine.world.delays.etcdWait, AbortSignal.any([signal, over.signal])).then(() => over.abort());
  while (boot.etcd === "waiting" && !over.signal.aborted)
    await once(boot.feed, "change", { signal: over.signal }).catch(() => undefined);
  over.abort();
  signal.throwIfAborted();
  if (boot.etcd === "waiting") throw timedOut();
  return localMember(machine);
}

const byId = (members: Member[]) => members.toSorted((a, b) => (a.id < b.id ? -1 : 1));

export function anyEtcd(machine: Machine): Etcd {
  const etcd = machine.cluster?.etcdFor(machine);
  if (!etcd) throw noEtcd();
  return etcd;
}

function bootstrap(machine: Machine, { recoverEtcd, recoverSkipHashCheck }: Request<"Bootstrap">): void {
  const { config, workloads } = machine;
  if (!config?.controlPlane) {
    throw machine.release.workerLacksBootstrap
      ? new Refusal("UNIMPLEMENTED", "bootstrap is only available on control plane nodes")
      : new Refusal("FAILED_PRECONDITION", "bootstrap can only be performed on a control plane node");
  }
  if (!workloads || workloads.stopped) throw new Refusal("FAILED_PRECONDITION", "bootstrap is not available yet");
  if (machine.faults.timeNotSynced) throw new Refusal("FAILED_PRECONDITION", "time is not in sync yet");
  // Only this disk is looked at, so a control plane that has not joined yet starts a second etcd.
  if (machine.etcdData) throw new Refusal("ALREADY_EXISTS", "etcd data directory is not empty");
  const boot = machine.boot!;
  if (boot.bootstrapping) return;
  // Talos looks at the snapshot only after its reply, so a bad one shows in the service's state alone.
  boot.etcdFailure = recoverEtcd ? recoveryFailure(machine.upload, recoverSkipHashCheck) : undefined;
  boot.etcd = "waiting";
  if (boot.etcdFailure) machine.record({ type: "failed", sequence: "recovery", reason: boot.etcdFailure });
  else machine.cluster!.bootstrap(machine, machine.world.delays.bootstrap, recoverEtcd ? machine.upload : undefined);
  machine.changed();
}

export const etcdCalls: Handlers<Names> = {
  Bootstrap: {
    roles: ADMIN,
    writes: true,
    run(request, { machine }) {
      bootstrap(machine, request);
      return only({});
    },
  },
  EtcdMemberList: {
    roles: BACKUP,
    controlPlaneOnly: "member list",
    async run({ queryLocal }, caller) {
      const { machine } = caller;
      const local = queryLocal ? await awaitMember(caller) : undefined;
      if (local?.learner) throw new Refusal("UNKNOWN", "etcdserver: rpc not supported for learner");
      const etcd = local?.etcd ?? anyEtcd(machine);
      if (!etcd.hasQuorum) throw new Refusal("UNKNOWN", NO_LEADER);
      return only({ members: byId(etcd.members).map(describe) });
    },
  },
  EtcdStatus: {
    roles: BACKUP,
    controlPlaneOnly: "etcd status",
    async run(_, caller) {
      const member = await awaitMember(caller);
      const dbSize = String(databaseSize(caller.machine));
      const leader = isUp(member) ? member.etcd.leader : undefined;
      const status = { memberId: String(member.id), leader: String(leader?.id ?? 0), isLearner: member.learner };
      return only({ memberStatus: { ...status, dbSize, errors: leader ? [] : [NO_LEADER] } });
    },
  },
  EtcdLeaveCluster: {
    roles: ADMIN,
    controlPlaneOnly: "etcd leave",
    writes: true,
    run(_, { machine }) {
      anyEtcd(machine);
      if (!machine.etcdData)
        throw new Refusal("UNKNOWN", "failed to leave cluster: failed to get local etcd member ID");
      leaveEtcd(machine);
      return only({});
    },
  },
  EtcdRemoveMemberByID: {
    roles: ADMIN,
    controlPlaneOnly: "etcd remove member",
    writes: true,
    run({ memberId }, { machine }) {
      const etcd = anyEtcd(machine);
      const member = etcd.members.find(({ id }) => id === BigInt(memberId));
      if (!member) throw new Refusal("NOT_FOUND", `failed to remove member ${memberId}: etcdserver: member not found`);
      etcd.remove(member);
      machine.record({ type: "etcd-remove", etcd: etcd.number, member: member.hostname });
      machine.changed();
      return only({});
    },
  },
  EtcdForfeitLeadership: {
    roles: ADMIN,
    controlPlaneOnly: "etcd forfeit leadership",
    writes: true,
    async run(_, { machine, signal }) {
      const member = localMember(machine);
      const { etcd } = member;
      if (!etcd.hasQuorum) throw new Refusal("UNKNOWN", `failed to forfeit leadership: ${NO_LEADER}`);
      if (etcd.members.length === 1) {
        throw new Refusal("UNKNOWN", "failed to forfeit leadership: cannot forfeit leadership, only one member");
      }
      if (etcd.leader !== member) return only({ member: "" });
      // Talos takes the first other member, dead or alive, and etcd waits for it.
      const heir = byId(etcd.members).find((other) => other !== member)!;
      if (heir.learner) throw new Refusal("UNKNOWN", "failed to forfeit leadership: etcdserver: bad leader transferee");
      if (!isUp(heir)) {
        await sleep(machine.world.delays.etcdWait, signal);
        throw timedOut();
      }
      etcd.lead(heir);
      return only({ member: heir.hostname });
    },
  },
  EtcdSnapshot: {
    roles: [...OPERATOR, BACKUP_ROLE],
    controlPlaneOnly: "etcd snapshot",
    async *run(_, caller) {
      const { learner, etcd } = await awaitMember(caller);
      const obstacle = learner ? "etcdserver: rpc not supported for learner" : !etcd.hasQuorum && NO_LEADER;
      if (obstacle) throw new Refusal("UNKNOWN", `failed reading etcd snapshot: ${obstacle}`);
      caller.machine.record({ type: "snapshot" });
      for await (const bytes of snapshotOf(caller.machine)) yield { bytes };
    },
  },
  EtcdRecover: {
    roles: ADMIN,
    controlPlaneOnly: "etcd recover",
    writes: true,
    async run(_, { machine, upload, signal }) {
      if (!machine.workloads) throw new Refusal("FAILED_PRECONDITION", "etcd service is not ready for recovery yet");
      machine.upload = undefined;
      const received = await receive(upload, machine.world.options.kubernetes);
      signal.throwIfAborted();
      machine.upload = received;
      return only({});
    },
  },
};

function describe({ id, hostname, address, learner }: Member) {
  const url = (port: number) => `https://${formatAddress({ host: address, port })}`;
  return { id: String(id), hostname, peerUrls: [url(2380)], clientUrls: [url(2379)], isLearner: learner };
}
