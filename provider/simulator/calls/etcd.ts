import { formatAddress } from "../../config/api-address";
import { type Etcd, isUp, type Member, NO_LEADER } from "../etcd";
import type { Machine } from "../machine/machine";
import { leaveEtcd } from "../machine/sequences";
import { Refusal } from "../refusal";
import { ADMIN, type Handlers, only, READER } from "./handler";

type Names =
  "Bootstrap" | "EtcdMemberList" | "EtcdStatus" | "EtcdLeaveCluster" | "EtcdRemoveMemberByID" | "EtcdForfeitLeadership";

const BACKUP = [...READER, "os:etcd:backup"];

/** Talos would first keep dialling until its own deadline. */
const noEtcd = () => new Refusal("UNKNOWN", "error building etcd client: context deadline exceeded");

/** The machine's own member. One whose health check fails still answers. */
function localMember({ etcdData, boot }: Machine): Member {
  if (!etcdData?.etcd.members.includes(etcdData) || boot?.etcd !== "running") throw noEtcd();
  return etcdData;
}

export function anyEtcd(machine: Machine): Etcd {
  const etcd = machine.cluster?.etcdFor(machine);
  if (!etcd) throw noEtcd();
  return etcd;
}

export function bootstrap(machine: Machine): void {
  const { config, workloads } = machine;
  if (!config?.controlPlane) {
    throw machine.runs(14)
      ? new Refusal("UNIMPLEMENTED", "bootstrap is only available on control plane nodes")
      : new Refusal("FAILED_PRECONDITION", "bootstrap can only be performed on a control plane node");
  }
  if (!workloads || workloads.stopped) throw new Refusal("FAILED_PRECONDITION", "bootstrap is not available yet");
  if (machine.faults.timeNotSynced) throw new Refusal("FAILED_PRECONDITION", "time is not in sync yet");
  // Only this disk is looked at, so a control plane that has not joined yet starts a second etcd.
  if (machine.etcdData) throw new Refusal("ALREADY_EXISTS", "etcd data directory is not empty");
  machine.cluster!.bootstrap(machine);
  machine.boot!.etcd = "waiting";
  machine.changed();
}

export const etcdCalls: Handlers<Names> = {
  Bootstrap: {
    roles: ADMIN,
    run({ recoverEtcd }, { machine }) {
      if (recoverEtcd) throw new Refusal("UNIMPLEMENTED", "the simulator cannot recover etcd from a snapshot");
      bootstrap(machine);
      return only({});
    },
  },
  EtcdMemberList: {
    roles: BACKUP,
    controlPlaneOnly: "member list",
    run({ queryLocal }, { machine }) {
      const local = queryLocal ? localMember(machine) : undefined;
      if (local?.learner) throw new Refusal("UNKNOWN", "etcdserver: rpc not supported for learner");
      const etcd = local?.etcd ?? anyEtcd(machine);
      if (!etcd.hasQuorum) throw new Refusal("UNKNOWN", NO_LEADER);
      const members = etcd.members.toSorted((a, b) => (a.id < b.id ? -1 : 1));
      return only({ members: members.map(describe) });
    },
  },
  EtcdStatus: {
    roles: BACKUP,
    controlPlaneOnly: "etcd status",
    run(_, { machine }) {
      const member = localMember(machine);
      const leader = isUp(member) ? member.etcd.leader : undefined;
      const status = { memberId: String(member.id), leader: String(leader?.id ?? 0), isLearner: member.learner };
      return only({ memberStatus: { ...status, errors: leader ? [] : [NO_LEADER] } });
    },
  },
  EtcdLeaveCluster: {
    roles: ADMIN,
    controlPlaneOnly: "etcd leave",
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
    run(_, { machine }) {
      const member = localMember(machine);
      const { etcd } = member;
      if (!etcd.hasQuorum) throw new Refusal("UNKNOWN", `failed to forfeit leadership: ${NO_LEADER}`);
      if (etcd.members.length === 1) {
        throw new Refusal("UNKNOWN", "failed to forfeit leadership: cannot forfeit leadership, only one member");
      }
      const heir = etcd.leader === member ? etcd.voters.find((voter) => voter !== member && isUp(voter)) : undefined;
      if (heir) etcd.lead(heir);
      return only({ member: heir?.hostname ?? "" });
    },
  },
};

function describe({ id, hostname, address, learner }: Member) {
  const url = (port: number) => `https://${formatAddress({ host: address, port })}`;
  return { id: String(id), hostname, peerUrls: [url(2380)], clientUrls: [url(2379)], isLearner: learner };
}
