import type { ControllerName } from "../names";
import { cloudNode, type NodeTiming } from "./cloud-node";
import { cloudNodeLifecycle } from "./cloud-node-lifecycle";
import { type Context, type Controller, type Trouble, troubleOf } from "./controller";
import { nodeCsrApproval } from "./node-csr-approval";
import { nodeIpam } from "./node-ipam";

const FACTORIES: Record<ControllerName, (context: Context, timing: NodeTiming) => Controller> = {
  "cloud-node": cloudNode,
  "cloud-node-lifecycle": cloudNodeLifecycle,
  "node-ipam": nodeIpam,
  "node-csr-approval": nodeCsrApproval,
};

/** The chosen controllers. None of them rejects: a failed round is a trouble. */
export function createControllers(context: Context, timing: NodeTiming): Controller[] {
  return context.settings.controllers.map((name) => {
    const controller = FACTORIES[name](context, timing);
    return (view, signal) =>
      controller(view, signal).catch((error: unknown) => ({ progressed: false, troubles: [troubleOf(error, name)] }));
  });
}

export const needsCsrs = ({ settings }: Context): boolean => settings.controllers.includes("node-csr-approval");

/** Logs each trouble when it appears, and not again while it lasts. */
export function troubleLog({ log }: Context): (troubles: readonly Trouble[]) => void {
  let logged = new Set<string>();
  return (troubles) => {
    const messages = new Set(troubles.map(({ message }) => message));
    for (const message of messages) if (!logged.has(message)) log("warning", message);
    logged = messages;
  };
}
