import type { Effective } from "./effective";
import { mismatches } from "./schema";
import { Table } from "./table";
import { KUBE_SCHEDULER_CONFIGURATION } from "./tables/schemas";

const SCHEMA = new Table(KUBE_SCHEDULER_CONFIGURATION);

/** A scheduler config that Talos or the scheduler cannot decode. */
export function checkScheduler({ programs, talos }: Effective): void {
  const scheduler = programs["kube-scheduler"];
  if (!scheduler?.config.filled) return;
  const isPassedOn = talos.passesSchedulerConfigAsWritten;
  const schema = SCHEMA.at(isPassedOn ? scheduler.minor : talos.kubernetesTypes);
  if (!schema) return;
  for (const { field, kind, message, fix } of mismatches(scheduler.config, "KubeSchedulerConfiguration", schema)) {
    if (kind === "wrong type") field.error(`${message}, so Talos does not start the control plane`, fix);
    else if (!isPassedOn) field.advise(`${message}, so Talos drops it`, fix);
    else field[schema.isCertain ? "error" : "advise"](`${message}, so ${scheduler.title} does not start`, fix);
  }
}
