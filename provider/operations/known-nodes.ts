// The nodes that a running cluster knows of by itself.
import { connectKubernetes, listNodes } from "../clients/kubernetes";
import type { TalosClient } from "../clients/talos";
import { messageOf } from "../core/problem";
import { BRIEFLY, hostsOf } from "./etcd";
import { ifAnswered } from "./operation";

export interface KnownNode {
  readonly name: string;
  readonly addresses: readonly string[];
  readonly role: "controlplane" | "worker";
  /** etcd and Kubernetes remember a dead machine. Discovery forgets it within half an hour. */
  readonly source: "etcd" | "Kubernetes" | "discovery";
  readonly memberId?: bigint;
}

/** Asks a control plane. `unlisted` says why Kubernetes's Nodes are not among the result. */
export async function nodesKnownTo(client: TalosClient): Promise<{ nodes: KnownNode[]; unlisted?: string }> {
  const [members = [], discovered = [], kubernetes] = await Promise.all([
    ifAnswered(client.etcdMembers(BRIEFLY)),
    ifAnswered(client.members(BRIEFLY)),
    kubernetesNodes(client).catch(messageOf),
  ]);
  const role = (isControlPlane: boolean) => (isControlPlane ? "controlplane" : "worker");
  const nodes = [
    ...members.map((member): KnownNode => {
      const addresses = hostsOf(member);
      return { name: member.hostname, addresses, role: "controlplane", source: "etcd", memberId: member.id };
    }),
    ...(typeof kubernetes === "string" ? [] : kubernetes).map(({ name, addresses, controlPlane }): KnownNode => ({
      name,
      addresses,
      role: role(controlPlane),
      source: "Kubernetes",
    })),
    ...discovered.map(({ hostname: name, addresses, machineType }): KnownNode => ({
      name,
      addresses,
      role: role(machineType !== "worker"),
      source: "discovery",
    })),
  ];
  return { nodes, unlisted: typeof kubernetes === "string" ? kubernetes : undefined };
}

async function kubernetesNodes(client: TalosClient) {
  const text = await client.kubeconfig(BRIEFLY);
  const kubernetes = await connectKubernetes({ text }, { requestTimeoutMs: BRIEFLY.timeoutMs });
  return listNodes(kubernetes).finally(() => kubernetes.close());
}
