import { on } from "node:events";
import { posix } from "node:path";
import { Readable } from "node:stream";
import { writeArchive } from "../../clients/talos/archive";
import { encodeEvent, type MachineEvent } from "../../clients/talos/events";
import { type Request, toTime } from "../../clients/talos/wire";
import { formatKubeconfig, issueKubernetesAdmin } from "../../pki";
import type { Boot } from "../machine/boot";
import { servicesOf } from "../machine/status";
import { Refusal } from "../refusal";
import { ADMIN, type Handlers, only, READER } from "./handler";

const CHUNK_BYTES = 1024;

export const inspectCalls: Handlers<"Version" | "Disks" | "ServiceList" | "Read" | "List" | "Kubeconfig" | "Events"> = {
  Version: {
    roles: READER,
    run(_, { machine }) {
      const name = machine.facts.platform.platform;
      return only({
        version: { tag: machine.tag, sha: "simulated", os: "linux", arch: "amd64" },
        platform: { name, mode: name === "metal" ? "metal" : "cloud" },
        features: { rbac: true },
      });
    },
  },
  Disks: {
    roles: READER,
    inMaintenance: true,
    run(_, { machine }) {
      const identity = { deviceName: "/dev/sda", model: "Simulated disk", serial: machine.facts.system.serialNumber };
      const disk = { ...identity, wwid: "", size: String(100 * 2 ** 30), type: "SSD", readonly: false } as const;
      return only({ disks: [{ ...disk, systemDisk: machine.installed }] });
    },
  },
  ServiceList: {
    roles: READER,
    run(_, { machine }) {
      const ts = toTime(machine.boot!.started);
      const services = servicesOf(machine).map(({ id, state, healthy, lastMessage }) => {
        const failing = state === "Running" && healthy === false;
        const health = { unknown: healthy === undefined, healthy: healthy ?? false, lastChange: ts };
        const events = [{ msg: failing ? `Health check failed: ${lastMessage}` : lastMessage, state, ts }];
        return { id, state, events: { events }, health: { ...health, lastMessage: failing ? lastMessage : "" } };
      });
      return only({ services });
    },
  },
  Read: {
    roles: ADMIN,
    run({ path }, { machine }) {
      if (path === "/proc/sys/kernel/random/boot_id") return { bytes: Buffer.from(`${machine.boot!.id}\n`) };
      throw new Refusal("NOT_FOUND", `stat ${path}: no such file or directory`);
    },
  },
  List: {
    roles: READER,
    run({ root }, { machine }) {
      if (root !== "/var/lib/etcd" || !machine.config?.controlPlane) {
        throw new Refusal("UNKNOWN", `lstat ${root}: no such file or directory`);
      }
      const names = machine.etcdData ? [".", "member"] : ["."];
      return Readable.from(names.map((name) => ({ name: posix.join(root, name), relativeName: name, isDir: true })));
    },
  },
  Kubeconfig: {
    roles: ADMIN,
    controlPlaneOnly: "kubeconfig",
    async *run(_, { machine }) {
      const { ca, clusterName, endpoint, adminLifetimeMs } = machine.config!.kubernetes;
      const validity = { notBefore: new Date(machine.now - 10_000), notAfter: new Date(machine.now + adminLifetimeMs) };
      const client = await issueKubernetesAdmin(ca, validity);
      const archive = writeArchive(
        "kubeconfig",
        formatKubeconfig({ clusterName, server: endpoint, ca: ca.crt, client }),
      );
      for (let at = 0; at < archive.length; at += CHUNK_BYTES) yield { bytes: archive.subarray(at, at + CHUNK_BYTES) };
    },
  },
  Events: {
    roles: READER,
    async *run(request, { machine, signal }) {
      const boot = machine.boot!;
      const wanted = ({ actorId }: MachineEvent) => !request.withActorId || actorId === request.withActorId;
      const past = pastEvents(boot, request);
      const coming = on(boot.feed, "event", { signal }) as AsyncIterableIterator<[MachineEvent]>;
      // talosctl waits for this empty greeting.
      yield { data: null, id: "", actorId: "" };
      yield* past.filter(wanted).map(encodeEvent);
      for await (const [event] of coming) if (wanted(event)) yield encodeEvent(event);
    },
  },
};

function pastEvents({ events }: Boot, { tailEvents, tailId, tailSeconds }: Request<"Events">): MachineEvent[] {
  if (tailEvents !== 0) return events.slice(tailEvents < 0 ? 0 : -tailEvents);
  if (tailId) return events.filter(({ id }) => id > tailId);
  return tailSeconds > 0 ? events.filter(({ time }) => time >= Date.now() - tailSeconds * 1000) : [];
}
