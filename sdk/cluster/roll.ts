// The order in which a Cluster's machines change. Each waits for the ones that it depends on, and each holds its own
// update until it is healthy, so the first failure stops all that come after.
import * as pulumi from "@pulumi/pulumi";
import { hasUnknown, isUnknown } from "../../provider/core/unknown";
import { formatVersion } from "../../provider/core/version";
import { oldestApiServer } from "../../provider/plan/components";
import type { Peer } from "../../provider/plan/peer";
import { hasStep } from "../../provider/plan/plan";
import type { RosterEntry } from "../../provider/plan/removal";
import type { UpgradedControlPlane } from "../../provider/resources/control-plane-upgrade";
import type { KnownNode } from "../../provider/resources/departures";
import { MACHINE, machineOf } from "../dynamic/machine";
import { previewedPlanOf } from "../dynamic/report";
import { type Layout, propertyOf, type TalosResource } from "../dynamic/resource";
import type { Children } from "./children";
import { type ClusterPlan, settleOf } from "./plan";
import { sourcesOf } from "./steps";

const NODE: Layout<object> = {
  ...MACHINE,
  outputs: { identity: "secret", owner: "plain", runningVersion: "plain", pending: "plain" },
};

/** The resources that come before every node. */
export interface Prelude {
  readonly claim: TalosResource;
  readonly membership: TalosResource;
  /** Absent for a pool of workers. */
  readonly upgrade?: TalosResource;
  readonly configurations: ReadonlyMap<string, pulumi.Resource>;
}

/** A list that the engine has given, or none while it is unknown. */
export async function listOf<T>(resource: TalosResource | undefined, key: string): Promise<readonly T[]> {
  const list = resource && (await propertyOf<readonly T[]>(resource, key));
  return list && !isUnknown(list) ? list : [];
}

export class Roll {
  readonly machines = new Map<string, TalosResource>();
  readonly departing: Promise<readonly Peer[]>;
  private readonly owner: Promise<string | undefined>;
  private readonly apiServer: Promise<string | undefined>;

  constructor(
    private readonly children: Children,
    private readonly prelude: Prelude,
  ) {
    this.departing = listOf<Peer>(prelude.membership, "departing").catch(() => []);
    this.owner = propertyOf<string>(prelude.claim, "owner").catch(() => undefined);
    // The step's outputs are the old ones if `--target` has left it out.
    this.apiServer = listOf<UpgradedControlPlane>(prelude.upgrade, "controlPlanes").then(
      (list) => {
        const oldest = oldestApiServer(list.map(({ images }) => images));
        return oldest && formatVersion(oldest);
      },
      () => undefined,
    );
  }

  /** One at a time. Each depends on all before it, so that those which are dropped together also go one at a time. */
  addControlPlanes(names: readonly string[], after: pulumi.Resource): TalosResource[] {
    const ordering = listOf<string>(this.prelude.membership, "order").catch((): string[] => []);
    return names.map((name) =>
      this.add(name, async () => {
        const order = await ordering;
        const sequence = order.includes(name) ? order : names;
        return [after, ...this.named(sequence.slice(0, sequence.indexOf(name)))];
      }),
    );
  }

  /** In batches. The run that starts the cluster disturbs nothing, so there all go at once. */
  addWorkers(names: readonly string[], after: TalosResource): TalosResource[] {
    let starting: Promise<boolean> | undefined;
    return names.map((name, index) =>
      this.add(name, async (plan) => {
        if (await (starting ??= startsCluster(after, plan))) return [after];
        const size = hasUnknown(plan.options.workerBatchSize) ? 1 : plan.options.workerBatchSize;
        const batchStart = index - (index % size);
        return [after, ...this.named(names.slice(Math.max(batchStart - size, 0), batchStart))];
      }),
    );
  }

  /** In a preview, those of these nodes whose machines are planned to get their first config. */
  async newAmong(names: readonly string[]): Promise<string[]> {
    const plans = await Promise.all(this.named(names).map(previewedPlanOf));
    return names.filter((_, index) => hasStep(plans[index]!.steps, "configure"));
  }

  /** What each node knows of its machine, once all are done. */
  async known(): Promise<KnownNode[]> {
    if (pulumi.runtime.isDryRun()) return [];
    const claim = await this.owner;
    const all = [...this.machines].map(async ([name, machine]) => {
      const [identity, owner] = await Promise.all([
        propertyOf<KnownNode["identity"]>(machine, "identity"),
        propertyOf<string>(machine, "owner"),
      ]);
      return { name, identity: identity!, owner, claimed: owner === claim };
    });
    return Promise.all(all);
  }

  /** The nodes that the Claim has as locked. It still has a dropped one if `--exclude` has left it out. */
  async locked(): Promise<string[]> {
    const machines = await listOf<RosterEntry>(this.prelude.claim, "machines");
    return machines.filter(({ locked }) => locked).map(({ name }) => name);
  }

  private named(names: readonly string[]): TalosResource[] {
    return names.flatMap((name) => this.machines.get(name) ?? []);
  }

  private add(name: string, predecessors: (plan: ClusterPlan) => Promise<pulumi.Resource[]>): TalosResource {
    const resource = this.children.declare(NODE, name, async (plan) => {
      const node = plan.nodes.get(name)!;
      const { controlPlanes, options, external, reach } = plan;
      const { health } = options;
      const roll = {
        controlPlanes,
        health,
        gates: options.gates,
        drain: options.drain,
        external,
        owner: external ? undefined : await this.owner,
        settle: settleOf(options, node.controlPlane),
        protect: node.protect,
        retain: node.retain,
        addresses:
          node.machineId === undefined ? undefined : [...plan.nodes.values()].map((each) => each.node).join(" "),
      };
      const peers = [...controlPlanes, ...(await this.departing)];
      const run = {
        timeouts: reach.timeouts,
        clusterRun: reach.clusterRun,
        backup: node.controlPlane ? reach.backup : undefined,
        roll,
        peers,
        apiServer: await this.apiServer,
      };
      const { claim, configurations } = this.prelude;
      return {
        ...machineOf({ ...options, ...node, mode: "auto" }, node.configuration, plan.given, run),
        dependsOn: [claim, configurations.get(name)!, ...sourcesOf(plan, [name]), ...(await predecessors(plan))],
      };
    });
    this.machines.set(name, resource);
    return resource;
  }
}

/** A saved plan holds the update to the preview's dependencies, so both must come to the same answer. */
async function startsCluster(bootstrap: TalosResource, { reach, external }: ClusterPlan): Promise<boolean> {
  if (external) return false;
  if (pulumi.runtime.isDryRun()) return hasStep((await previewedPlanOf(bootstrap)).steps, "etcd-bootstrap");
  return (await propertyOf<string>(bootstrap, "bootstrappedIn")) === reach.clusterRun;
}
