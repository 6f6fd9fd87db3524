// Pulumi's resource options that a dynamic provider never sees, or that cannot work on its inputs.
import type * as pulumi from "@pulumi/pulumi";
import { secondsOf } from "../../provider/core/duration";
import { ConfigError, type ProblemFields } from "../../provider/core/problem";
import type { DeletionOptions } from "../../provider/plan/removal";
import type { Timeouts } from "../../provider/resources/reach";
import { inheritedFrom } from "../inputs/resolve";

const DEFAULT_TIMEOUT = 600;

/** The argument `timeout` holds for all three. Without it, each comes from `customTimeouts`. */
export function timeoutsOf(timeout: number | undefined, opts?: pulumi.ResourceOptions): Timeouts {
  const limit = (action: keyof Timeouts) => {
    const custom = opts?.customTimeouts?.[action];
    const seconds = timeout ?? (custom ? secondsOf(custom) : DEFAULT_TIMEOUT);
    if (seconds) return seconds;
    throw new ConfigError([{ path: `customTimeouts.${action}`, message: 'must be a duration such as "90s" or "10m"' }]);
  };
  return { create: limit("create"), update: limit("update"), delete: limit("delete") };
}

/**
 * Throws for an `ignoreChanges` or a `replaceOnChanges` that names an argument and would do nothing. The engine applies
 * them to a resource's inputs, and ours are made from the arguments. `ignorable` are the inputs that are arguments too.
 */
export function refuseInertOptions(
  opts: pulumi.ResourceOptions | undefined,
  names: readonly string[],
  ignorable: readonly string[] = [],
) {
  const concerns = (path: string) => ["*", "run", ...names].includes(/^\[?"?([\w*]+)/.exec(path)?.[1] ?? "");
  const problems: ProblemFields[] = [
    ...(opts?.ignoreChanges ?? [])
      .filter((path) => concerns(path) && !ignorable.includes(path))
      .map((path) => ({
        path: "ignoreChanges",
        message: `cannot hold "${path}": the state keeps no arguments, only what is made from them`,
        fix: `keep the value as it is in the program${ignorable.length > 0 ? `. What can be ignored: ${ignorable.join(", ")}` : ""}`,
      })),
    ...(opts?.replaceOnChanges ?? []).filter(concerns).map((path) => ({
      path: "replaceOnChanges",
      message: `cannot hold "${path}": every change to this resource is an update`,
      fix: "to say that a machine is new, change its machineId",
    })),
  ];
  if (problems.length > 0) throw new ConfigError(problems);
}

/** Throws for an option with which the engine would make new secrets. */
export function refuseReplacement(opts: pulumi.ResourceOptions | undefined): void {
  const given = Object.entries(opts ?? {}).filter(([, value]) => value !== undefined && String(value) !== "");
  const path = given.map(([key]) => key).find((key) => key === "replaceWith" || key === "replacementTrigger");
  if (path)
    throw new ConfigError([
      { path, message: "would replace the cluster's secrets, which its machines could not survive", fix: "remove it" },
    ]);
}

/** The `protect` and `retainOnDelete` that a child of `parent` ends up with. `opts` are the parent's own. */
export async function deletionOptionsOf(
  parent: pulumi.Resource,
  opts: pulumi.ResourceOptions | undefined,
  child: { type: string; name: string },
): Promise<DeletionOptions> {
  const inherited = inheritedFrom(parent);
  let own: pulumi.ResourceOptions = { parent, protect: inherited.protect, retainOnDelete: opts?.retainOnDelete };
  for (const transformation of inherited.transformations) {
    own = transformation({ ...child, resource: parent, props: {}, opts: own })?.opts ?? own;
  }
  for (const transform of opts?.transforms ?? []) {
    own = (await transform({ ...child, custom: true, props: {}, opts: own }))?.opts ?? own;
  }
  return { protect: own.protect || undefined, retain: own.retainOnDelete || undefined };
}
