// Reading the plans out of `pulumi preview --json`.
import { ConfigError } from "../core/problem";
import { isList, isMapping, type Mapping, type Value, valueAt } from "../core/value";
import { type Plan, planOf, type PlanStep, stepOf } from "./plan";
import type { NodePlanned } from "./summary";

export interface Previewed {
  /** By the name of the Cluster. Resources outside any Cluster are under the empty name. */
  readonly clusters: ReadonlyMap<string, readonly NodePlanned[]>;
  /** Warnings about machines whose resources stay the same, and so are not among the steps. */
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

const OUR_TYPE = /^(?:pulumi-nodejs:dynamic\/talos|talos-fleet:step):(\w+)$/;

const textAt = (root: Value | undefined, ...path: string[]) => {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : "";
};
const mappingsAt = (root: Value | undefined, ...path: string[]) => {
  const list = valueAt(root, path);
  return isList(list) ? list.filter(isMapping) : [];
};

export function readPreview(preview: unknown): Previewed {
  if (!isMapping(preview) || !["steps", "diagnostics", "changeSummary"].some((key) => key in preview)) {
    throw new ConfigError([{ message: "this is not the output of `pulumi preview --json`" }]);
  }
  const steps = mappingsAt(preview, "steps");
  const claimed = steps.flatMap((step) => mappingsAt(step, "newState", "inputs", "machines").map((each) => each.node));
  const applied = steps.flatMap((step) => valueAt(step, ["newState", "inputs", "node"]) ?? []);
  const clusters = new Map<string, NodePlanned[]>();
  for (const step of steps) {
    const state = step.newState ?? step.oldState;
    const kind = OUR_TYPE.exec(textAt(state, "type"))?.[1];
    // A replacement comes as three steps, of which one is enough.
    if (!kind || step.op === "replace" || step.op === "delete-replaced") continue;
    const name = textAt(step, "urn").split("::").slice(3).join("::");
    const plan = step.op === "delete" ? deletionOf(kind, step.oldState, [...claimed, ...applied]) : planIn(state);
    const [, , parentType = "", ...parentName] = textAt(state, "parent").split("::");
    const cluster = parentType.endsWith("talos-fleet:index:Cluster") ? parentName.join("::") : "";
    const node = (kind === "ConfigApply" && textAt(state, "inputs", "name")) || name;
    if (plan) clusters.set(cluster, [...(clusters.get(cluster) ?? []), { node, plan }]);
  }

  const diagnostics = mappingsAt(preview, "diagnostics");
  const said = diagnostics
    .filter(({ severity }) => severity === "info#err")
    .flatMap((each) => textAt(each, "message").split("\n"));
  return {
    clusters,
    warnings: said.flatMap((line) => /^warning: (.*)/.exec(line)?.[1] ?? []),
    errors: diagnostics
      .filter(({ severity }) => severity === "error")
      .map((each) =>
        textAt(each, "message")
          .replace(/^error: /, "")
          .trim(),
      ),
  };
}

function planIn(state: Value | undefined): Plan | undefined {
  const [plan, forecast] = [valueAt(state, ["inputs", "plan"]), textAt(state, "inputs", "__forecast")];
  if (forecast.startsWith("{")) return planOf(JSON.parse(forecast) as Partial<Plan>);
  return isMapping(plan) ? planOf(plan) : undefined;
}

/** Pulumi asks no provider before a delete, so that is told from the state. `declared` are addresses that stay in use. */
function deletionOf(
  kind: string,
  state: Value | undefined,
  declared: readonly (Value | undefined)[],
): Plan | undefined {
  const inputs = valueAt(state, ["inputs"]);
  if (!isMapping(inputs) || inputs.onDestroy !== "reset" || valueAt(state, ["retainOnDelete"])) return undefined;
  const own: readonly Mapping[] =
    kind === "Claim" && !inputs.external
      ? mappingsAt(inputs, "machines")
      : kind === "ConfigApply" && !inputs.claimed
        ? [inputs]
        : [];
  const isHidden = kind === "Claim" && !inputs.external && own.length === 0;
  const steps: PlanStep[] = own
    .filter(({ node, retain }) => !retain && (node === "[secret]" || !declared.includes(node)))
    .map((machine) => stepOf("wipe", textAt(machine, "name"), "be wiped"));
  return planOf({ steps: isHidden ? [stepOf("wipe", "every node", "be wiped")] : steps });
}
