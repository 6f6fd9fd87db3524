import { on } from "node:events";
import { posix } from "node:path";
import { Readable } from "node:stream";
import { ETCD_DATABASE } from "../../clients/talos/etcd";
import { encodeEvent, type MachineEvent } from "../../clients/talos/events";
import { type Request, toTime } from "../../clients/talos/wire";
import { formatKubeconfig, issueKubernetesAdmin } from "../../pki";
import { writeArchive } from "../archive";
import type { Boot } from "../machine/boot";
import { servicesOf } from "../machine/status";
import { Refusal } from "../refusal";
import { STATIC_PODS } from "../settings";
import { databaseOf } from "../snapshot";
import { ADMIN, type Handlers, only, READER } from "./handler";

const CHUNK_BYTES = 1024;

type Names = "Version" | "Disks" | "ServiceList" | "Containers" | "Read" | "List" | "Kubeconfig" | "Events";

export const inspectCalls: Handlers<Names> = {
  Version: {
    roles: READER,
    run(_, { machine }) {
      const name = machine.facts.platform.platform;
      return only({
        version: { tag: machine.tag, sha: "simulated", os: "linux", arch: "amd64" },
        platform: { name, mode: name === "metal" ? "metal" : "cloud" },
        features: machine.config && { rbac: true },
      });
    },
  },
  Disks: {
    roles: READER,
    inMaintenance: true,
    run(_, { machine }) {
      const disks = machine.facts.disks.map((disk) => {
        const { devPath, size, model, serial, wwid, readonly, transport } = disk;
        const type = disk.cdrom
          ? "CD"
          : transport === "nvme"
            ? "NVME"
            : disk.rotational
              ? "HDD"
              : transport
                ? "SSD"
                : "UNKNOWN";
        const systemDisk = devPath === machine.systemDisk;
        return { deviceName: devPath, size: String(size), model, serial, wwid, readonly, type, systemDisk } as const;
      });
      return only({ disks });
    },
  },
  ServiceList: {
    roles: READER,
    run(_, { machine }) {
      const log = machine.boot!.services;
      const services = servicesOf(machine).map((service) => {
        const { id, state, healthy, lastMessage } = service;
        if (machine.faults.crashLoop === id && state === "Running") {
          const exit = `Error running Containerd(${id}), going to restart forever: task "${id}" failed: exit code 1`;
          log.note({ id, state: "Waiting", healthy: false, lastMessage: exit }, machine.now);
        }
        const history = log.note(service, machine.now);
        const events = history.events.map(({ state, message, time }) => ({ msg: message, state, ts: toTime(time) }));
        const health = { unknown: healthy === undefined, healthy, lastChange: toTime(history.lastChange) };
        const failing = state === "Running" && healthy === false;
        return { id, state, events: { events }, health: { ...health, lastMessage: failing ? lastMessage : "" } };
      });
      return only({ services });
    },
  },
  Containers: {
    roles: READER,
    run({ namespace }, { machine }) {
      const containers = (namespace === "k8s.io" ? STATIC_PODS : []).flatMap((name) => {
        const image = machine.workloads?.images.get(name);
        if (!image) return [];
        const podId = `kube-system/${name}-${machine.nodename}`;
        const status = machine.faults.crashLoop === name ? "CONTAINER_EXITED" : "CONTAINER_RUNNING";
        const id = `${podId}:${name}:${machine.workloads!.containerIds.get(name)}`;
        const sandbox = {
          namespace,
          podId,
          id: podId,
          name: podId,
          image: "registry.k8s.io/pause:3.10",
          status: "SANDBOX_READY",
        };
        return [sandbox, { namespace, podId, id, name, image, status }];
      });
      return only({ containers });
    },
  },
  Read: {
    roles: ADMIN,
    async *run({ path }, { machine }) {
      const { boot, os, facts, etcdData } = machine;
      if (path === ETCD_DATABASE && etcdData) {
        for await (const bytes of databaseOf(machine)) yield { bytes };
        return;
      }
      const files = new Map([
        ["/proc/sys/kernel/random/boot_id", boot!.id],
        [
          "/proc/cmdline",
          [`talos.platform=${facts.platform.platform}`, "init_on_alloc=1", ...(os.kernelArgs ?? [])].join(" "),
        ],
      ]);
      if (!files.has(path)) throw new Refusal("NOT_FOUND", `stat ${path}: no such file or directory`);
      yield { bytes: Buffer.from(`${files.get(path)}\n`) };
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
      const { ca, acceptedCas, clusterName, endpoint, adminLifetimeMs } = machine.config!.kubernetes;
      const validity = { notBefore: new Date(machine.now - 10_000), notAfter: new Date(machine.now + adminLifetimeMs) };
      const client = await issueKubernetesAdmin(ca, validity);
      const archive = writeArchive(
        "kubeconfig",
        formatKubeconfig({ clusterName, server: endpoint, ca: acceptedCas.join(""), client }),
      );
      for (let at = 0; at < archive.length; at += CHUNK_BYTES) yield { bytes: archive.subarray(at, at + CHUNK_BYTES) };
    },
  },
  Events: {
    roles: READER,
    endless: true,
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
