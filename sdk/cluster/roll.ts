// The order in which a Cluster's machines change. Each waits for the ones that it depends on, and each holds its own
// update until it is healthy, so the first failure stops all that come after.
import * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import { type Peer, usesKubernetes } from "../../provider/lifecycle/access";
import { MACHINE, machineOf } from "../declare/machine";
import { propertyOf, TalosResource } from "../declare/resource";
import { type ClusterPlan, peerOf } from "./plan";
import { sourcesOf } from "./steps";

const PROGRAM_START = new Date().toISOString();

export class Roll {
  readonly machines = new Map<string, TalosResource>();
  private readonly departing: Promise<readonly Peer[]>;

  constructor(
    private readonly cluster: pulumi.Resource,
    private readonly prefix: string,
    private readonly planning: Promise<ClusterPlan>,
    private readonly configurations: ReadonlyMap<string, pulumi.Resource>,
    private readonly membership: TalosResource,
  ) {
    this.departing = propertyOf<readonly Peer[]>(membership, "departing").then((list) =>
      list && !isUnknown(list) ? list : [],
    );
  }

  /** One at a time. Each depends on all before it, so that those which are dropped together also go one at a time. */
  addControlPlanes(names: readonly string[], after: pulumi.Resource): TalosResource[] {
    const ordering = propertyOf<readonly string[]>(this.membership, "order");
    return names.map((name) =>
      this.add(name, async () => {
        const order = await ordering;
        const sequence = order && !isUnknown(order) ? order : names;
        return [after, ...this.named(sequence.slice(0, sequence.indexOf(name)))];
      }),
    );
  }

  /** In batches. A preview disturbs nothing, and nor does the run that starts the cluster, so there all go at once. */
  addWorkers(names: readonly string[], after: TalosResource): TalosResource[] {
    const starting = propertyOf<string>(after, "bootstrappedAt").then(
      (time) => time !== undefined && time >= PROGRAM_START && time <= new Date().toISOString(),
    );
    return names.map((name, index) =>
      this.add(name, async ({ workerBatchSize: size }) => {
        if (pulumi.runtime.isDryRun() || (await starting)) return [after];
        const batchStart = index - (index % size);
        return [after, ...this.named(names.slice(Math.max(batchStart - size, 0), batchStart))];
      }),
    );
  }

  private named(names: readonly string[]): TalosResource[] {
    return names.flatMap((name) => this.machines.get(name) ?? []);
  }

  private add(name: string, predecessors: (plan: ClusterPlan) => Promise<pulumi.Resource[]>): TalosResource {
    const preparing = this.planning.then(async (plan) => {
      const node = plan.nodes.get(name)!;
      const { controlPlanes, health } = plan;
      const settle = plan.settle ?? (node.controlPlane && usesKubernetes(health) ? 30 : 1);
      const external = plan.external.length > 0 || undefined;
      const roll = { controlPlanes, health, external, settle, departing: await this.departing };
      const { fingerprint, machineId } = node;
      const settings = {
        ...peerOf(node),
        fingerprint,
        machineId,
        mode: "auto" as const,
        ...plan.policy,
      };
      const dependsOn = [this.configurations.get(name)!, ...sourcesOf(plan, [name]), ...(await predecessors(plan))];
      return { ...machineOf(settings, node.configuration, plan.given, roll), dependsOn };
    });
    const resource = new TalosResource(MACHINE, `${this.prefix}-${name}`, preparing, { parent: this.cluster });
    this.machines.set(name, resource);
    return resource;
  }
}
