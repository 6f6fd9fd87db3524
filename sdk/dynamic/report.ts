// Pulumi has no detailed diff for a dynamic resource, but a plain preview shows what is logged under one.
import * as pulumi from "@pulumi/pulumi";
import { printable } from "../../provider/config/diff";
import { isUnknown } from "../../provider/core/unknown";
import { changedLines } from "../../provider/plan/changes";
import { hasStep, type Plan, planOf } from "../../provider/plan/plan";
import { propertyOf, registered, type TalosResource } from "./resource";

/** Runs `print` once the resource is registered. If that fails, Pulumi reports it, and there is nothing to print. */
export function afterRegistration(resource: pulumi.Resource, print: () => Promise<void>): void {
  registered(resource)
    .then(print)
    .catch(() => undefined);
}

export function info(resource: pulumi.Resource, lines: readonly string[]): void {
  if (lines.length > 0) void pulumi.log.info(lines.join("\n"), resource);
}

export function warn(resource: pulumi.Resource, message: string): void {
  void pulumi.log.warn(printable(message), resource);
}

/** What `check` planned. The program gets it only in a preview, and only for a resource that changes. */
export async function previewedPlanOf(resource: TalosResource): Promise<Plan> {
  if (!pulumi.runtime.isDryRun()) return planOf();
  const [plan, forecast] = await Promise.all([
    propertyOf<Plan | string>(resource, "plan"),
    propertyOf<string>(resource, "__forecast"),
  ]);
  if (forecast?.startsWith("{")) return JSON.parse(forecast) as Plan;
  return typeof plan === "object" ? plan : planOf();
}

export interface ShownPlan extends Plan {
  /** Nothing was there before, so `changes` is the whole config. */
  readonly isNew?: boolean;
}

/** A first config is no change, so the plan leaves it out. The program lists it from its own view. */
const withWholeConfig = (plan: Plan, view: string): ShownPlan => ({
  ...plan,
  isNew: true,
  changes: changedLines(undefined, view),
});

export async function machinePlanOf(resource: TalosResource, view: string): Promise<ShownPlan> {
  const plan = await previewedPlanOf(resource);
  return hasStep(plan.steps, "configure") ? withWholeConfig(plan, view) : plan;
}

export async function configurationPlanOf(resource: TalosResource, view: string): Promise<ShownPlan> {
  const plan = await previewedPlanOf(resource);
  const isNew = pulumi.runtime.isDryRun() && isUnknown(await propertyOf(resource, "id"));
  return isNew ? withWholeConfig(plan, view) : plan;
}

export function printPlan(
  resource: TalosResource,
  read: (resource: TalosResource) => Promise<ShownPlan> = previewedPlanOf,
): void {
  afterRegistration(resource, async () => {
    const { changes, steps, warnings, isNew } = await read(resource);
    // Pulumi repeats a message's first line in the resource's row.
    const heading = changes.length === 0 ? [] : [isNew ? "new config:" : "config changes:"];
    info(resource, [
      ...heading,
      ...changes,
      ...steps.map(({ node, description }) => printable(`${node} ${description}`)),
    ]);
    for (const { node, message } of warnings) warn(resource, `${node} ${message}`);
  });
}
