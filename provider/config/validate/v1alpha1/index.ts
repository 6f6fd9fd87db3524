import type { Context } from "../context";
import type { Field } from "../field";
import { checkCluster } from "./cluster";
import { checkMachine } from "./machine";
import { checkNetwork } from "./network";
import { checkDisks, checkInstall } from "./storage";

export function checkV1Alpha1(document: Field, context: Context): void {
  const [machine, cluster, persist] = [document.get("machine"), document.get("cluster"), document.get("persist")];
  if (machine.absent) {
    machine.error("the v1alpha1 document needs a machine section", "start from a generated config, and patch that");
    return;
  }
  if (persist.value === false && context.release.alwaysPersists)
    persist.error("Talos always stores its config", "remove persist");

  checkMachine(machine, context);
  checkInstall(machine.get("install"), context);
  checkDisks(machine);
  checkNetwork(machine.get("network"), context);
  if (cluster.absent) cluster.error("the v1alpha1 document needs a cluster section", "keep the generated one");
  else checkCluster(cluster, context);
}
