// The health levels. Only the given machines are judged: a dropped one is deleted last, and may well be dead.
import { type Service, type Stage, TalosError } from "../clients/talos";
import { checkApiReady, findNode, KubernetesError } from "../clients/kubernetes";
import { messageOf } from "../core/problem";
import type { Membership } from "../plan/machine-inputs";
import { label, type Peer, usesKubernetes } from "../plan/peer";
import { ifAnswered, NotYet, type Operation, TimedOut } from "./operation";
import { BRIEFLY, describeService, listMembers, survey } from "./etcd";
import { inBatches } from "./in-batches";
import { kubernetesOf } from "./kubernetes";
import { componentPods } from "./static-pods";
import { Steadiness } from "./steadiness";

export type Judged = Peer & { readonly controlPlane: boolean; readonly locked?: boolean };

const MOST_NAMED = 5;
const GOING_DOWN: readonly Stage[] = ["rebooting", "shutting-down", "resetting", "upgrading"];

/** Returns once the machines have been healthy for `settle` seconds on end. */
export async function awaitHealthy(operation: Operation, machines: readonly Judged[], cluster: Membership, settle = 0) {
  const who = machines.length === 1 ? label(machines[0]!) : "the cluster";
  let healthySince: number | undefined;
  const steadiness = new Steadiness(operation.environment);
  const attempt = async () => {
    const since = healthySince;
    healthySince = undefined;
    await checkHealth(operation, machines, cluster, steadiness);
    healthySince = since ?? operation.environment.now();
    if (operation.environment.now() - healthySince < settle * 1000)
      throw new NotYet(`it must stay healthy for ${settle}s`);
  };
  await operation.until(
    `${who} to be healthy at the level ${cluster.health}`,
    attempt,
    operation.timeoutMs + settle * 1000,
  );
}

/** What is still wrong when the operation's timeout has passed, or undefined once all is well. */
export async function healthProblem(operation: Operation, machines: readonly Judged[], cluster: Membership) {
  try {
    await awaitHealthy(operation, machines, cluster);
    return undefined;
  } catch (error) {
    if (error instanceof TimedOut) return messageOf(error.cause);
    if (error instanceof TalosError) return error.message;
    throw error;
  }
}

/** The machines that answer at once, and for each of the others, and each whose services are unwell, what is wrong. */
export async function glanceAt(operation: Operation, machines: readonly Judged[], { health }: Membership) {
  const findings = await inBatches(machines, async (machine) => {
    const services = await ifAnswered(operation.connect(machine).services(BRIEFLY));
    const problem = services
      ? serviceProblem(services, machine.controlPlane && health !== "talos")
      : "it does not answer";
    return { machine, answers: services !== undefined, problem };
  });
  return {
    answering: findings.flatMap(({ machine, answers }) => (answers ? machine : [])),
    problems: findings.flatMap(({ machine, problem }) =>
      problem ? `${label(machine)} is not healthy: ${problem}` : [],
    ),
  };
}

async function checkHealth(
  operation: Operation,
  machines: readonly Judged[],
  { health, controlPlanes }: Membership,
  steadiness: Steadiness,
) {
  await checkEach(machines, async (machine) => {
    const client = operation.connect(machine);
    const [services, status] = await Promise.all([client.services(), client.machineStatus()]);
    // Its services are still healthy at first, and Talos calls it ready.
    if (status && GOING_DOWN.includes(status.stage)) return `it is ${status.stage}`;
    const problem = serviceProblem(services, machine.controlPlane && health !== "talos");
    return problem ?? steadiness.kubeletProblem(client);
  });
  if (health === "talos") return;

  const views = await survey(operation, controlPlanes);
  const { members } = await listMembers(views);
  const judged = machines.filter(({ controlPlane }) => controlPlane);
  await checkEach(judged, ({ name }) => {
    const id = views.find(({ peer }) => peer.name === name)?.id;
    const member = members.find((each) => each.id === id);
    if (!member) return "service etcd runs, but not as a member of the other control planes' etcd";
    return member.isLearner ? "service etcd is still a learner" : undefined;
  });
  if (!usesKubernetes(health)) return;

  await checkEach(judged, async (machine) => {
    const pods = await componentPods(operation.connect(machine));
    if (!pods.some(({ name }) => name === "kube-apiserver")) return "the static pod kube-apiserver does not run";
    const failing = pods.find(({ ready }) => !ready);
    return failing && `the static pod ${failing.name} is not ready`;
  });
  const kubernetes = await kubernetesOf(operation, controlPlanes);
  await checkApiReady(kubernetes).catch((error: unknown) => {
    throw error instanceof KubernetesError ? new NotYet(`the Kubernetes API is not ready: ${error.message}`) : error;
  });
  if (health !== "nodes-ready") return;

  await checkEach(machines, async (machine) => {
    const name = await operation.connect(machine).nodename();
    const node = name === undefined ? undefined : await findNode(kubernetes, name);
    if (!node) return "its kubelet has not registered a Node";
    return node.ready ? undefined : `the Node ${node.name} is not ready: ${node.message}`;
  });
}

export function serviceProblem(services: readonly Service[], withEtcd: boolean): string | undefined {
  for (const id of withEtcd ? ["etcd", "kubelet"] : ["kubelet"]) {
    const service = services.find((each) => each.id === id);
    if (service?.state !== "Running" || !service.healthy) return describeService(id, service);
  }
  // An extension's service may wait for ever for a config or a device that this machine lacks.
  const others = services.filter(({ id }) => id !== "etcd" && !id.startsWith("ext-"));
  const failing = others.find(({ state, healthy }) => state === "Failed" || (state === "Running" && healthy === false));
  return failing && describeService(failing.id, failing);
}

type Finding = string | undefined;

async function checkEach(machines: readonly Judged[], check: (machine: Judged) => Finding | Promise<Finding>) {
  const findings = await inBatches(machines, async (machine) => {
    try {
      const problem = await check(machine);
      return problem ? [`${label(machine)}: ${problem}`] : [];
    } catch (error) {
      if (error instanceof TalosError) return [`${label(machine)}: ${error.reason}`];
      throw error;
    }
  });
  const problems = findings.flat();
  const rest = problems.length > MOST_NAMED ? [`and ${problems.length - MOST_NAMED} more`] : [];
  if (problems.length > 0) throw new NotYet([...problems.slice(0, MOST_NAMED), ...rest].join("; "));
}
