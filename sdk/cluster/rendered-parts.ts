// The children that follow from an inventory alone: a MachineConfiguration for each config, and the schematics.
import type * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import type { Schematic } from "../../provider/inventory";
import { isBuiltIn } from "../../provider/inventory/schematic";
import type { GuardedChange } from "../../provider/plan/allow-changes";
import { rotatingOf } from "../dynamic/arguments";
import { CONFIGURATION } from "../dynamic/configuration";
import { configurationPlanOf, printPlan } from "../dynamic/report";
import type { TalosResource } from "../dynamic/resource";
import { SCHEMATIC, schematicOf } from "../dynamic/steps";
import { outputOf } from "../inputs/resolve";
import type { Children } from "./children";
import { configurationOf, type Rendering } from "./rendering";
import { sourcesOf } from "./steps";

export interface ConfigurationUse {
  readonly allowChanges: readonly GuardedChange[];
  /** A machine's resource lists the changes, so this one does not. */
  readonly isApplied?: boolean;
  readonly after?: readonly pulumi.Resource[];
}

/** `id` is a node's name or a pool's id. */
export function declareConfiguration<Plan extends Rendering>(
  children: Children<Plan>,
  id: string,
  useOf: (plan: Plan) => Promise<ConfigurationUse>,
): TalosResource {
  const resource = children.declare(CONFIGURATION, id, async (plan) => {
    const { allowChanges, isApplied, after = [] } = await useOf(plan);
    const { view, digest, config } = configurationOf(plan, id);
    const { secrecy, secretsAreNew } = plan.given;
    const rotating = rotatingOf(plan.given, isApplied === true);
    const transient = {
      allowChanges,
      secretsAreNew,
      rotating,
      secrecy: isApplied ? undefined : secrecy.toStored(config),
    };
    return { inputs: { view, digest }, transient, dependsOn: [...sourcesOf(plan), ...sourcesOf(plan, [id]), ...after] };
  });
  printPlan(resource, async () => {
    const plan = await children.planning;
    const shown = await configurationPlanOf(resource, configurationOf(plan, id).view);
    return (await useOf(plan)).isApplied ? { ...shown, changes: [] } : shown;
  });
  return resource;
}

/** The text of a config, once its resource is done. */
export function textOf(resource: TalosResource, rendering: Promise<Rendering>, id: string): pulumi.Output<string> {
  return outputOf(resource, async () => configurationOf(await rendering, id).text, { isSecret: true });
}

/** Those that a factory must be told of. */
export function schematicsOf({ nodes, pools }: Rendering): Schematic[] {
  const all = [...nodes.values(), ...pools.values()].flatMap(({ plan }) => plan.schematic ?? []);
  return all.filter((each) => !isUnknown(each.id) && !isBuiltIn(each));
}

/** Only the rendering knows how many there are. */
export function declareSchematics<Plan extends Rendering>(children: Children<Plan>, plan: Plan): TalosResource[] {
  const all = schematicsOf(plan);
  return [...new Set(all.map(({ id }) => id))].map((id) =>
    children.declare(SCHEMATIC, id.slice(0, 12), () =>
      schematicOf(
        all.filter((each) => each.id === id),
        plan.given.secrecy,
      ),
    ),
  );
}
