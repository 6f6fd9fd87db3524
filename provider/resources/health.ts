// Health waits in `up` until machines are healthy.
import { anything, described, listOf, withDefault } from "../core/shape";
import { awaitHealthy, glanceAt, type Judged } from "../operations/health";
import { withTalosconfigHint } from "../operations/talosconfig-hint";
import type { HealthLevel } from "../plan/peer";
import { type Arguments, healthLevel, nodeAddress, secretsField, someOf, timeoutField } from "./arguments";
import type { Lifecycle } from "./lifecycle";
import { operate, type Reach } from "./reach";

export const HEALTH_ARGUMENTS: Arguments = {
  fields: {
    secrets: secretsField,
    controlPlanes: described("The control planes to judge.", someOf(nodeAddress)),
    workers: described("The workers to judge.", withDefault([], listOf(nodeAddress))),
    level: described("What must be well.", healthLevel),
    triggers: described("Values whose change repeats the check, such as the configs' text. Default: none.", anything),
    timeout: timeoutField,
  },
  required: ["secrets", "controlPlanes"],
};

export interface HealthInputs {
  readonly level: HealthLevel;
  /** A hash of the machines and of all else whose change repeats the check. */
  readonly trigger: string;
}

export interface HealthRun extends Reach {
  readonly machines: readonly Judged[];
}

export const health: Lifecycle<HealthInputs, HealthInputs, HealthRun> = {
  async apply(olds, news, context) {
    const { machines: all, clusterRun } = context.transient;
    const cluster = { health: news.level, controlPlanes: all.filter(({ controlPlane }) => controlPlane) };
    const machines = all.filter(({ locked }) => !locked);
    await operate(olds, context, async (operation) => {
      if (!clusterRun) return awaitHealthy(operation, machines, cluster);
      if (!olds) return awaitHealthy(operation, machines, cluster).catch(withTalosconfigHint);
      // In a Cluster's roll, each machine that changed has been judged by its own update.
      const judged = olds.level === news.level ? [] : (await glanceAt(operation, machines, cluster)).answering;
      await awaitHealthy(operation, judged, cluster);
      for (const problem of (await glanceAt(operation, machines, cluster)).problems) operation.warn(problem);
    });
    return news;
  },
};
