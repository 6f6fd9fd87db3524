// The check that `talosctl health` has a node make. It judges the simulated cluster, not a real API server.
import { toMilliseconds } from "../../clients/talos/wire";
import type { Machine } from "../machine/machine";
import { servicesOf, statusOf } from "../machine/status";
import { Refusal } from "../refusal";
import { sleep } from "../world";
import { type Handlers, READER } from "./handler";

const POLL_MS = 50;
const DEFAULT_WAIT_MS = 20 * 60_000;

const runs = (id: string) => (machine: Machine) => servicesOf(machine).some((each) => each.id === id && each.healthy);
const meets = (name: string) => (machine: Machine) =>
  !statusOf(machine).unmetConditions.some((each) => each.name === name);

/** In Talos's order and words. */
const CHECKS: Record<string, (machine: Machine) => boolean> = {
  "etcd to be healthy": (machine) => !machine.stored?.controlPlane || runs("etcd")(machine),
  "etcd members to be consistent across nodes": ({ cluster }) => cluster?.etcds.length === 1,
  "etcd members to be control plane nodes": ({ etcdData }) =>
    etcdData?.etcd.members.every((member) => member.machine.etcdData === member) ?? true,
  "apid to be ready": (machine) => machine.api === "mutual",
  "kubelet to be healthy": runs("kubelet"),
  "all nodes to finish boot sequence": ({ boot }) => boot?.stage === "running",
  "all control plane components to be ready": meets("staticPods"),
  "all k8s nodes to report ready": meets("nodeReady"),
  "all k8s nodes to report schedulable": ({ cordoned }) => !cordoned,
};

export const healthCalls: Handlers<"HealthCheck"> = {
  HealthCheck: {
    roles: READER,
    controlPlaneOnly: "health check",
    reportsProgress: true,
    async *run({ waitTimeout }, { machine, signal }) {
      const deadline = Date.now() + (waitTimeout ? toMilliseconds(waitTimeout) : DEFAULT_WAIT_MS);
      for (const [name, passes] of Object.entries(CHECKS)) {
        for (let last = ""; ;) {
          const failing = [...machine.cluster!.machines].filter((each) => !passes(each));
          const verdict = failing.length > 0 ? `not so on ${failing.map(({ hostname }) => hostname).join(", ")}` : "OK";
          if (verdict !== last) yield { message: `waiting for ${name}: ${verdict}` };
          last = verdict;
          if (failing.length === 0) break;
          if (Date.now() > deadline) throw new Refusal("DEADLINE_EXCEEDED", "context deadline exceeded");
          await sleep(POLL_MS, signal);
        }
      }
    },
  },
};
