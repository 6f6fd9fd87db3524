// Moving the images of Kubernetes' control plane, one component and one machine at a time.
import { findRemovedApis } from "../clients/kubernetes";
import { emitConfig } from "../config/yaml";
import {
  apiServerVersion,
  type Component,
  COMPONENTS,
  imageOf,
  type Images,
  imagesOf,
  oldestApiServer,
  withImages,
} from "../plan/components";
import { digestOf } from "../plan/digest";
import { isOtherStacks } from "../plan/mark";
import { type HealthLevel, label, type Peer, usesKubernetes } from "../plan/peer";
import { isControlPlane, type Sighting } from "../plan/sight";
import { hasEtcd } from "./etcd";
import { reachKubernetes } from "./kubernetes";
import { glance, look, observe } from "./look";
import { Marker, type Owner, stillOurs } from "./marks";
import { NotYet, type Operation } from "./operation";
import { prePull } from "./pull";
import { componentPods } from "./static-pods";
import { Steadiness } from "./steadiness";

interface Moving extends Peer {
  readonly images: Images;
  readonly mustAnswer: boolean;
}

export interface ComponentMove extends Owner {
  readonly machines: readonly Moving[];
  readonly controlPlanes: readonly Peer[];
  readonly health: HealthLevel;
}

export async function moveComponents(
  operation: Operation,
  { machines, controlPlanes, health, stack, owner }: ComponentMove,
) {
  const found: { machine: Moving; seen: Sighting }[] = [];
  for (const machine of machines) {
    const seen = await (machine.mustAnswer
      ? operation.until(`${label(machine)} to answer`, () => look(operation, machine))
      : glance(operation, machine));
    if (seen.state === "configured" && isControlPlane(seen) && !isOtherStacks(seen.mark, { stack, owner }))
      found.push({ machine, seen });
  }
  const isStarted = await hasEtcd(operation, controlPlanes);
  if (isStarted && usesKubernetes(health) && found.length > 0) {
    await refuseRemovedApis(
      operation,
      controlPlanes,
      found.map(({ seen }) => imagesOf(seen.active)),
      found[0]!.machine.images,
    );
  }
  for (const { machine, seen } of found) {
    for (const component of COMPONENTS) {
      const image = machine.images[component.key];
      if (image && (imageOf(seen.active, component) ?? image) !== image)
        await prePull(operation, machine, image, "cri");
    }
  }
  for (const component of COMPONENTS) {
    for (const { machine } of found) {
      await move(operation, machine, component, { stack, owner });
      if (isStarted) await awaitPod(operation, machine, component);
    }
  }
}

async function refuseRemovedApis(
  operation: Operation,
  controlPlanes: readonly Peer[],
  running: Images[],
  wanted: Images,
) {
  const [from, to] = [oldestApiServer(running), apiServerVersion(wanted)];
  if (!from || !to || to.minor <= from.minor) return;
  const kubernetes = await reachKubernetes(operation, controlPlanes);
  const { refusals, warnings } = await operation.until("the Kubernetes API", () =>
    findRemovedApis(kubernetes, from, to),
  );
  if (refusals.length > 0) throw new Error(`Kubernetes was not upgraded: ${refusals.join("; ")}`);
  for (const warning of warnings) operation.warn(warning);
}

function move(operation: Operation, machine: Moving, component: Component, owner: Owner): Promise<void> {
  const image = machine.images[component.key];
  const client = operation.connect(machine);
  return operation.until(`${label(machine)} to take the new ${component.pod}`, async () => {
    const seen = await observe(operation, client);
    if (image === undefined || (imageOf(seen.active, component) ?? image) === image) return;
    operation.stopIfCancelled();
    const moved = withImages(seen.active, { [component.key]: image });
    const mark = { componentsMoved: true, ...stillOurs(seen, digestOf(moved, operation.hashKey)) };
    await new Marker(operation, seen, owner).write(machine, mark);
    await client.applyConfiguration(emitConfig(moved), {
      mode: "no-reboot",
    });
  });
}

/** The runtime spells an image's name in its own way, and keeps either the tag or the digest. */
function isSameImage(running: string, wanted: string): boolean {
  const [name = "", digest] = wanted.split("@");
  const tagOf = (image: string) => image.replace(/@.*/, "").split(":").at(-1);
  return (
    tagOf(running) === tagOf(name) ||
    (digest !== undefined && (running.endsWith(digest) || running.startsWith("sha256:")))
  );
}

async function awaitPod(operation: Operation, machine: Moving, component: Component): Promise<void> {
  const image = machine.images[component.key];
  if (image === undefined) return;
  const steadiness = new Steadiness(operation.environment);
  await operation.until(`${component.pod} of ${label(machine)} to run ${image}`, async () => {
    const pod = (await componentPods(operation.connect(machine))).find(({ name }) => name === component.pod);
    // Only the API server cannot be turned off.
    if (!pod && component.key !== "apiServer") return;
    if (!pod?.images.some((running) => isSameImage(running, image))) throw new NotYet("the new pod has not started");
    if (!pod.ready) throw new NotYet("the new pod is not ready");
    if (pod.containerId && !steadiness.isSteady(pod.name, pod.containerId))
      throw new NotYet("the kubelet does not tell whether the new pod is ready, so it must first stay up for a while");
  });
}
