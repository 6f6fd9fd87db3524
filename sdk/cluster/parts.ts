import * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import type { listNodes } from "../../provider/inventory";
import { CONFIGURATION } from "../declare/configuration";
import { machineReport } from "../declare/machine";
import { afterRegistration, info, printReport, warn } from "../declare/report";
import { conceal, type Prepared, type Shape, TalosResource } from "../declare/resource";
import { BOOTSTRAP, bootstrapOf, HEALTH, SCHEMATIC, schematicOf } from "../declare/steps";
import type { ClusterPlan } from "./plan";
import { Roll } from "./roll";
import * as steps from "./steps";
import { summarise } from "./summary";

/** Declares a Cluster's children. Their names are part of the stored format. */
export class Parts {
  constructor(
    private readonly cluster: pulumi.Resource,
    private readonly name: string,
    private readonly planning: Promise<ClusterPlan>,
  ) {}

  configuration(node: string): TalosResource {
    return this.step(CONFIGURATION, `${this.name}-${node}`, (plan) => {
      const { view, digest } = plan.nodes.get(node)!.configuration;
      const secrets = plan.given.dependencies.filter(({ path }) => path[0] === "secrets");
      return {
        inputs: { view, digest },
        transient: { applied: true },
        dependsOn: secrets.map(({ resource }) => resource),
      };
    });
  }

  /** Returns the final health check. */
  rollOut(nodes: ReturnType<typeof listNodes>, configurations: ReadonlyMap<string, pulumi.Resource>): TalosResource {
    const { name } = this;
    const controlPlanes = nodes.filter(({ type }) => type !== "worker").map((node) => node.name);
    const workers = nodes.filter(({ type }) => type === "worker").map((node) => node.name);
    const hasInit = nodes.some(({ type }) => type === "init");

    const membership = this.step(steps.MEMBERSHIP, name, (plan) => ({
      ...steps.membershipOf(plan),
      dependsOn: [...steps.sourcesOf(plan), ...steps.sourcesOf(plan, controlPlanes), ...this.schematics(plan)],
    }));
    const roll = new Roll(this.cluster, name, this.planning, configurations, membership);
    const reporting = [membership];
    let last = [membership];
    if (controlPlanes.length > 0) {
      const upgrade = this.step(steps.CONTROL_PLANE, name, steps.controlPlaneOf, last);
      const machines = roll.addControlPlanes(controlPlanes, upgrade);
      last = [this.step(BOOTSTRAP, name, (plan) => bootstrapOf(plan.run, plan.controlPlanes, hasInit), machines)];
      reporting.push(upgrade);
    }
    last = [...last, ...roll.addWorkers(workers, last[0]!)];
    if (controlPlanes.length > 0) {
      last = [this.step(steps.MANIFESTS, name, steps.manifestsOf, last)];
      reporting.push(...last);
    }
    for (const resource of reporting) printReport(resource, name);
    this.printSummary(membership, roll.machines, controlPlanes);
    return this.step(HEALTH, name, steps.finalHealthOf, last);
  }

  /** A control plane that is reached through another one is no endpoint. */
  endpoints(): pulumi.Output<string[]> {
    const list = this.planning.then(
      ({ controlPlanes, given }) => {
        const addresses = [...new Set(controlPlanes.map(({ node, endpoint }) => endpoint ?? node))];
        return addresses.map((address) => conceal(address, given.secrecy));
      },
      // The other children report the problem.
      () => [],
    );
    return pulumi.output(list);
  }

  /** Only the plan knows how many there are. */
  private schematics(plan: ClusterPlan): TalosResource[] {
    const all = [...plan.nodes.values()].flatMap((node) => node.plan.schematic ?? []);
    const distinct = new Map(
      all.filter(({ id, isEmpty }) => !isEmpty && !isUnknown(id)).map((each) => [each.id, each]),
    );
    return [...distinct].map(([id, schematic]) =>
      this.step(SCHEMATIC, `${this.name}-${id.slice(0, 12)}`, () => schematicOf(schematic)),
    );
  }

  private printSummary(
    first: TalosResource,
    machines: ReadonlyMap<string, TalosResource>,
    controlPlanes: readonly string[],
  ) {
    afterRegistration(first, async () => {
      for (const warning of (await this.planning).warnings) warn(this.cluster, warning);
      const reports = await Promise.all(
        [...machines].map(async ([name, machine]) => ({
          name,
          controlPlane: controlPlanes.includes(name),
          ...(await machineReport(machine)),
        })),
      );
      const { lines, warnings } = summarise(reports);
      info(this.cluster, lines);
      for (const warning of warnings) warn(this.cluster, warning);
    });
  }

  private step<Inputs extends object>(
    shape: Shape<Inputs>,
    name: string,
    build: (plan: ClusterPlan) => Prepared<Inputs, unknown>,
    dependsOn: readonly pulumi.Resource[] = [],
  ): TalosResource {
    const preparing = this.planning.then((plan) => ({ dependsOn, secrecy: plan.given.secrecy, ...build(plan) }));
    return new TalosResource(shape, name, preparing, { parent: this.cluster });
  }
}
