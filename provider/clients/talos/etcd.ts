import type { CallOptions } from "./connection";
import { isRefusal } from "./error";
import { NodeGetters } from "./getters";
import type * as types from "./types";

/** Well below the largest message that apid forwards. */
const UPLOAD_CHUNK_BYTES = 256 * 1024;
/** etcd's database on a control plane. A copy has no digest, and may be inconsistent if etcd runs. */
export const ETCD_DATABASE = "/var/lib/etcd/member/snap/db";

/** The part of `TalosClient` for etcd. Before bootstrap, a call that needs etcd hangs until its deadline. */
export abstract class NodeEtcd extends NodeGetters {
  /**
   * The reply comes before etcd exists, and Talos accepts the call again until it does. A snapshot is checked only
   * after the reply, too: a bad one shows as the state `Failed` of the `etcd` service.
   */
  async bootstrap(options: types.BootstrapOptions = {}): Promise<void> {
    const { recoverEtcd = false, skipHashCheck = false } = options;
    await this.one("Bootstrap", { recoverEtcd, recoverSkipHashCheck: skipHashCheck }, options);
  }

  /** `queryLocal` asks this node's own etcd, instead of any control plane's. Default: true. */
  async etcdMembers(options: CallOptions & { queryLocal?: boolean } = {}): Promise<types.EtcdMember[]> {
    const { members } = await this.one("EtcdMemberList", { queryLocal: options.queryLocal ?? true }, options);
    return members.map((member) => ({ ...member, id: BigInt(member.id) }));
  }

  async etcdStatus(options?: CallOptions): Promise<types.EtcdStatus> {
    const status =
      (await this.one("EtcdStatus", {}, options)).memberStatus ?? this.incomplete("EtcdStatus", "a status");
    const { memberId, leader, isLearner, errors } = status;
    return { memberId: BigInt(memberId), leader: BigInt(leader), isLearner, errors };
  }

  /** This node's member id, known while its etcd is healthy. */
  async etcdMemberId(options?: CallOptions): Promise<bigint | undefined> {
    const member = await this.get("EtcdMember", "local", options);
    return member && BigInt(`0x${member.memberId}`);
  }

  /**
   * Whether etcd's data directory holds anything, which is what Bootstrap checks. It needs no running etcd. Early in
   * a boot the directory is not mounted, so trust a `false` only once the `etcd` service is past `Waiting`.
   */
  async etcdHasData(options?: CallOptions): Promise<boolean> {
    try {
      return (await this.all("List", { root: "/var/lib/etcd" }, options)).some((file) => file.relativeName !== ".");
    } catch (error) {
      if (isRefusal(error, "UNKNOWN", "NOT_FOUND") && error.reason.includes("no such file")) return false;
      throw error;
    }
  }

  /** Removes this node's member, stops its etcd and deletes its data. */
  async etcdLeave(options?: CallOptions): Promise<void> {
    await this.one("EtcdLeaveCluster", {}, options);
  }

  async etcdRemoveMember(id: bigint, options?: CallOptions): Promise<void> {
    await this.one("EtcdRemoveMemberByID", { memberId: String(id) }, options);
  }

  /**
   * The new leader's hostname, or undefined when this node did not lead. Talos picks the other member with the lowest
   * id, and does not look whether it is alive: if it is dead, the call hangs until its deadline.
   */
  async etcdForfeitLeadership(options?: CallOptions): Promise<string | undefined> {
    return (await this.one("EtcdForfeitLeadership", {}, options)).member || undefined;
  }

  /** About the size of a snapshot, in bytes. */
  async etcdDatabaseSize(options?: CallOptions): Promise<number> {
    return Number((await this.one("EtcdStatus", {}, options)).memberStatus?.dbSize ?? 0);
  }

  /**
   * etcd's database, then its SHA-256. Compare that digest: a stream that was cut can end without an error. The node
   * sends no faster than the caller reads, and `timeoutMs` limits each silence.
   */
  async *etcdSnapshot(options?: CallOptions): AsyncGenerator<Buffer> {
    for await (const { bytes } of this.connection.download("EtcdSnapshot", {}, options)) yield bytes;
  }

  /** Uploads a snapshot for `bootstrap({ recoverEtcd: true })`. Talos checks nothing. `timeoutMs` limits each stall. */
  etcdRecover(snapshot: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, options?: CallOptions): Promise<void> {
    return this.connection.upload("EtcdRecover", inMessages(snapshot), options);
  }
}

async function* inMessages(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += UPLOAD_CHUNK_BYTES) {
      yield { bytes: Buffer.from(chunk.subarray(at, at + UPLOAD_CHUNK_BYTES)) };
    }
  }
}
