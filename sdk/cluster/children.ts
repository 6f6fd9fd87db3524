import type * as pulumi from "@pulumi/pulumi";
import { type Layout, type Prepared, registered, TalosResource } from "../dynamic/resource";
import type { ClusterPlan } from "./plan";
import type { Rendering } from "./rendering";

/** Declares the children of a Cluster or of a ClusterConfiguration. Their names are part of the stored format. */
export class Children<Plan extends Rendering = ClusterPlan> {
  /** The child that comes first. If the Cluster's arguments are bad, it alone says so. */
  first?: TalosResource;

  constructor(
    readonly cluster: pulumi.Resource,
    readonly name: string,
    readonly planning: Promise<Plan>,
    /** Handed to each child that may have it. */
    private readonly deletedWith?: pulumi.Resource,
  ) {}

  /** The plan. If there is none, this waits for the engine to stop the run at the first child. */
  get planned(): Promise<Plan> {
    return this.planning.catch(async (error: unknown) => {
      await registered(this.first!);
      throw error;
    });
  }

  /** The child is named after the Cluster, and after `suffix` if there is one. */
  declare<Inputs extends object>(
    layout: Layout<Inputs>,
    suffix: string | undefined,
    build: (plan: Plan) => Prepared<Inputs, unknown> | Promise<Prepared<Inputs, unknown>>,
    after: readonly pulumi.Resource[] = [],
  ): TalosResource {
    const preparing = (this.first ? this.planned : this.planning).then(async (plan) => {
      const prepared = await build(plan);
      return { secrecy: plan.given.secrecy, ...prepared, dependsOn: [...after, ...(prepared.dependsOn ?? [])] };
    });
    const name = suffix === undefined ? this.name : `${this.name}-${suffix}`;
    const child = new TalosResource(layout, name, preparing, { parent: this.cluster, deletedWith: this.deletedWith });
    this.first ??= child;
    return child;
  }
}
