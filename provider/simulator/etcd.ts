// Membership, quorum and leadership, with the rules of etcd's strict reconfiguration check. It stores nothing.
import { randomBytes } from "node:crypto";
import type { Machine } from "./machine/machine";
import { Refusal } from "./refusal";

export interface Member {
  readonly id: bigint;
  readonly etcd: Etcd;
  readonly machine: Machine;
  readonly address: string;
  hostname: string;
  learner: boolean;
}

const UNHEALTHY_CLUSTER = "etcdserver: unhealthy cluster";
export const NO_LEADER = "etcdserver: no leader";

/** Whether the member's process runs on its data, and its peers reach it. */
export function isUp(member: Member): boolean {
  const { machine, etcd } = member;
  const runs = machine.etcdData === member && machine.boot?.etcd === "running";
  return runs && etcd.members.includes(member) && !machine.offline && !machine.faults.unhealthy?.etcd;
}

export function formatMemberId(id: bigint): string {
  return id.toString(16).padStart(16, "0");
}

const majorityOf = (voters: number) => Math.floor(voters / 2) + 1;

export class Etcd {
  readonly members: Member[] = [];
  leader?: Member;
  /** Undefined until the first member runs. */
  private hadQuorum?: boolean;

  constructor(readonly number: number) {}

  get voters(): Member[] {
    return this.members.filter((member) => !member.learner);
  }

  get hasQuorum(): boolean {
    return this.voters.filter(isUp).length >= majorityOf(this.voters.length);
  }

  /** Whether some member's disk still holds the data. */
  get exists(): boolean {
    return this.members.some((member) => member.machine.etcdData === member);
  }

  add(machine: Machine, learner: boolean): Member {
    // The top bit is set so that every id is beyond what a JavaScript number holds.
    const id = randomBytes(8).readBigUInt64BE() | (1n << 63n);
    const member = { id, etcd: this, machine, address: machine.ips[0] ?? "", hostname: machine.hostname, learner };
    this.members.push(member);
    return member;
  }

  /** Why `machine` cannot join now. A member of the same hostname is no obstacle: Talos removes it first. */
  obstacleFor(machine: Machine): string | undefined {
    if (!this.hasQuorum) return NO_LEADER;
    const others = this.members.filter((member) => member.hostname !== machine.hostname);
    if (others.length === 0 || others.some((member) => !member.learner && !isUp(member))) return UNHEALTHY_CLUSTER;
    if (others.some((member) => member.address === machine.ips[0])) return "etcdserver: Peer URLs already exists";
    return others.some((member) => member.learner) ? "etcdserver: too many learner members in cluster" : undefined;
  }

  remove(member: Member): void {
    const refuse = (reason: string) => new Refusal("UNKNOWN", `failed to remove member ${member.id}: ${reason}`);
    if (!this.hasQuorum) throw refuse(NO_LEADER);
    if (!member.learner) {
      const rest = this.voters.filter((voter) => voter !== member);
      if (rest.length === 0) throw refuse("etcdserver: re-configuration failed due to not enough started members");
      if (isUp(member) && rest.filter(isUp).length < majorityOf(rest.length)) throw refuse(UNHEALTHY_CLUSTER);
    }
    this.members.splice(this.members.indexOf(member), 1);
  }

  lead(member: Member | undefined): void {
    if (member === this.leader) return;
    this.leader = member;
    member?.machine.record({ type: "etcd-leader", etcd: this.number });
  }

  /** Holds an election if need be, and records a change of quorum as caused by `cause`. */
  refresh(cause: Machine): void {
    const { hasQuorum, voters } = this;
    if (hasQuorum !== (this.hadQuorum ?? hasQuorum)) {
      const type = hasQuorum ? "quorum-regained" : "quorum-lost";
      cause.record({ type, etcd: this.number, members: voters.length, up: voters.filter(isUp).length });
    }
    if (hasQuorum || this.hadQuorum !== undefined) this.hadQuorum = hasQuorum;
    if (!hasQuorum) this.lead(undefined);
    else if (!this.leader || !isUp(this.leader)) this.lead(voters.find(isUp));
  }
}
