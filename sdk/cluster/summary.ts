// A Cluster's preview ends with the plans of all its children, as one text.
import { printable } from "../../provider/config/diff";
import { listNodes, type NodePlanned, outageOf, summarise, summaryLines } from "../../provider/plan/summary";
import { afterRegistration, info, machinePlanOf, previewedPlanOf, warn } from "../dynamic/report";
import type { TalosResource } from "../dynamic/resource";
import type { Children } from "./children";

export function printSummary(
  { cluster, name, planning, first }: Children,
  machines: ReadonlyMap<string, TalosResource>,
  others: Promise<readonly TalosResource[]>,
) {
  afterRegistration(first!, async () => {
    const { warnings, nodes, controlPlaneNodes } = await planning;
    for (const warning of warnings) warn(cluster, warning);
    const plans: NodePlanned[] = await Promise.all([
      ...[...machines].map(async ([node, machine]) => ({
        node,
        plan: await machinePlanOf(machine, nodes.get(node)!.configuration.view),
      })),
      ...(await others).map(async (step) => ({ node: name, plan: await previewedPlanOf(step) })),
    ]);
    const summary = summarise(plans);
    for (const group of summary.warnings)
      for (const item of group.items) warn(cluster, `${listNodes(group.nodes)}: ${item}`);
    const outage = outageOf(
      plans,
      controlPlaneNodes.map((node) => node.name),
    );
    if (outage) warn(cluster, outage);
    info(
      cluster,
      summaryLines(summary).map((line) => line.replace(/.+/g, printable)),
    );
  });
}
