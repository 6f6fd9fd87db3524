import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { EventBody, MachineEvent } from "../../clients/talos/events";
import type { UnattendedInstallStatus } from "../../clients/talos/hardware";
import type { Stage } from "../../clients/talos/resources";
import type { KeyPair } from "../../pki";
import type { Settings } from "../settings";
import { lifetime } from "../world";
import { ServiceLog } from "./services";
import type { Workloads } from "./workloads";

/** What a machine holds in memory, from one power-on to the next shutdown. */
export class Boot {
  readonly id = randomUUID();
  readonly started = Date.now();
  readonly ended = lifetime();
  stage: Stage = "booting";
  /** False while the kernel starts, and while Talos up to 1.12 installs itself. */
  listening = false;
  /** After the first config, until apid listens again. */
  reopening = false;
  /** At the end of a shutdown, when apid has outlived machined. */
  machinedGone = false;
  /** Whether the Identity resource exists. */
  identified = false;
  /** An unattended install that began during this boot. */
  install?: Omit<UnattendedInstallStatus, "image">;
  active?: Settings;
  /** The last config that was written to the disk during this boot. */
  persistent?: Settings;
  revertTimer?: NodeJS.Timeout;
  maintenanceCertificate?: KeyPair;
  /** The CA that signs the node's certificate: its own, or for a worker that of the control plane it asked. */
  signer?: KeyPair;
  /** The accepted CAs that the config had when `signer` signed. */
  signedFor?: string;
  /** The nodes to which this one has forwarded a call, each with what aborts when that connection ends. */
  readonly forwarded = new WeakMap<object, AbortSignal>();
  /** Absent until the node has a config and has booted with it. */
  workloads?: Workloads;
  etcd: "waiting" | "running" | "stopped" = "waiting";
  /** From the reply to Bootstrap until etcd has data. */
  bootstrapping = false;
  /** Why the `etcd` service could not start from a snapshot. */
  etcdFailure?: string;
  /** The `extraArgs` that etcd was started with. */
  etcdArgs?: Settings["etcdArgs"];
  readonly services = new ServiceLog();
  /** The reboot, upgrade or reset that is under way. */
  sequence?: { readonly name: string; readonly actorId: string; readonly byApply?: boolean };
  installing = false;
  /** The reference that each image was pulled by, under each of its names. */
  readonly pulled = new Map<string, string>();
  readonly events: (MachineEvent & { time: number })[] = [];
  readonly feed = new EventEmitter().setMaxListeners(0);

  publish(body: EventBody, actorId = ""): void {
    const event = { ...body, id: String(this.events.length + 1).padStart(20, "0"), actorId, time: Date.now() };
    this.events.push(event);
    this.feed.emit("event", event);
  }

  end(): void {
    clearTimeout(this.revertTimer);
    this.ended.abort();
  }
}
