// Taking a Cluster's machines through the stages of a CA rotation. Each stage is finished and checked on all of them
// before the next begins, and each is worked out from the config that a machine has, so a run can be repeated.
import { emitConfig } from "../config/yaml";
import { digestOf } from "../plan/digest";
import { label, type Peer, usesKubernetes } from "../plan/peer";
import { MACHINE_STAGES, type MachineStage, namesOf, stageOf, stagesDue } from "../plan/rotation";
import { UNREAD } from "../plan/sight";
import type { Access } from "./access";
import { BRIEFLY } from "./etcd";
import { awaitHealthy } from "./health";
import { inBatches } from "./in-batches";
import { awaitSighting, look } from "./look";
import { Marker, stillOurs } from "./marks";
import { NotYet, Operation } from "./operation";
import { applyNow } from "./send-config";
import type { Session } from "./session";
import { refuseStrangers, type StrangersQuestion } from "./strangers";
import { awaitNodeReady, isNodeReady } from "./workloads";

export interface RotatingMachine extends Peer {
  readonly controlPlane: boolean;
  readonly hostname?: string;
  readonly locked?: boolean;
  /** It was in the Cluster when the rotation began, and stays. A new one may have no API until the rotation is done. */
  readonly mustAnswer: boolean;
  /** The program has dropped or replaced it. It follows if it answers, so that it can be removed afterwards. */
  readonly isLeaving?: boolean;
}

export interface Rotation extends StrangersQuestion {
  /** With every CA that a machine may still be on. */
  readonly access: Access;
  readonly machines: readonly RotatingMachine[];
  readonly controlPlanes: readonly Peer[];
  readonly workerBatchSize: number;
  /** How long a control plane and a worker must stay healthy after their pods have restarted, in seconds. */
  readonly settle: { readonly controlPlane: number; readonly worker: number };
  /** In seconds. */
  readonly timeout: number;
}

/** `awaited` are the machines that must answer, and `planned` names those of them that may be changed. */
export async function rotate(
  session: Session,
  rotation: Rotation,
  awaited: readonly RotatingMachine[],
  planned: readonly string[],
): Promise<void> {
  const { access, lineages, timeout } = rotation;
  const found = await Operation.run(session, access, timeout, async (operation) => {
    const all = await inBatches(awaited, async (machine) => {
      const seen = await operation.until(`${label(machine)} to answer, before any CA is changed`, () =>
        look(operation, machine),
      );
      return { machine, seen };
    });
    const others = rotation.machines.filter(({ name }) => !awaited.some((machine) => machine.name === name));
    await refuseStrangers(operation, rotation, [...all, ...others.map((machine) => ({ machine, seen: UNREAD }))]);
    return all.flatMap(({ machine, seen }) => (seen.state === "configured" ? [{ machine, seen }] : []));
  });
  const machines = found.map(({ machine }) => machine);
  const isStarted = rotation.external === true || found.some(({ seen }) => seen.hasEtcdData);
  const dues = found.map(({ seen }) => stagesDue(seen.active, lineages));
  const stages = dues.some(({ swap, drop }) => swap.length + drop.length > 0) ? MACHINE_STAGES : ["accept" as const];

  // After `accept` each machine takes a client of the issuing CA. After `swap` its own certificate is from it too.
  const trusting = { ...access, otherCas: access.otherCas?.map(({ crt }) => ({ crt })) };
  const strict = { ...access, otherCas: undefined };
  for (const stage of stages) {
    for (const batch of batchesOf(machines, stage, rotation.workerBatchSize)) {
      const take = (machine: RotatingMachine) =>
        Operation.run(session, stage === "drop" ? strict : access, timeout, (operation) =>
          takeStage(operation, rotation, machine, { stage, isStarted, isPlanned: planned.includes(machine.name) }),
        );
      const failure = (await Promise.allSettled(batch.map(take))).find((each) => each.status === "rejected");
      if (failure) throw failure.reason;
    }
    await Operation.run(session, stage === "accept" ? trusting : strict, timeout, (operation) =>
      inBatches(machines, (machine) => awaitAnswer(operation, machine, stage)),
    );
  }
}

/**
 * Control planes go first, since they sign the workers' certificates. But a kubelet asks for a new certificate only
 * when its own machine drops the old CA, so there the workers go first, while the API servers still take the old ones.
 */
function batchesOf(machines: readonly RotatingMachine[], stage: MachineStage, size: number): RotatingMachine[][] {
  const controlPlanes = machines.filter(({ controlPlane }) => controlPlane).map((machine) => [machine]);
  const workers = machines.filter(({ controlPlane }) => !controlPlane);
  const batches = Array.from({ length: Math.ceil(workers.length / size) }, (_, index) =>
    workers.slice(index * size, (index + 1) * size),
  );
  return stage === "drop" ? [...batches, ...controlPlanes] : [...controlPlanes, ...batches];
}

async function takeStage(
  operation: Operation,
  { lineages, controlPlanes, health, settle }: Rotation,
  machine: RotatingMachine,
  { stage, isStarted, isPlanned }: { stage: MachineStage; isStarted: boolean; isPlanned: boolean },
): Promise<void> {
  const seen = await awaitSighting(operation, machine);
  const { config, changed } = stageOf(seen.active, lineages, stage);
  // Another Kubernetes CA restarts the kubelet and the static pods. An earlier run may have ended before they were back.
  const isJudged = isStarted && !machine.isLeaving && lineages.k8s !== undefined;
  const cluster = { controlPlanes, health };
  if (changed.length === 0)
    return isJudged && machine.controlPlane ? awaitHealthy(operation, [machine], cluster) : undefined;
  if (!isPlanned)
    throw new Error(`${label(machine)} has changed since this run was planned. Fix: run \`pulumi up\` again`);

  const restarts = isJudged && changed.includes("k8s");
  const wasReady = restarts && usesKubernetes(health) && (await isNodeReady(operation, controlPlanes, seen));
  operation.stopIfCancelled();
  operation.say(`${label(machine)}: rotating the ${namesOf(changed)}, stage ${stage}`);
  operation.protect(config);
  const digest = digestOf(config, operation.hashKey);
  if (seen.mark) await new Marker(operation, seen, seen.mark).write(machine, stillOurs(seen, digest));
  await applyNow({ operation, from: machine, to: machine, text: emitConfig(config), digest });
  if (!restarts) return;
  await awaitHealthy(operation, [machine], cluster, machine.controlPlane ? settle.controlPlane : settle.worker);
  if (wasReady) await awaitNodeReady(operation, machine, controlPlanes, seen.bootId);
}

function awaitAnswer(operation: Operation, machine: Peer, stage: MachineStage) {
  return operation.until(`${label(machine)} to show that it has finished the stage ${stage}`, () =>
    operation
      .connect(machine)
      .version(BRIEFLY)
      .catch((error: Error) => {
        // A worker has its old certificate until a control plane has signed the next.
        throw new NotYet(error.message);
      }),
  );
}
