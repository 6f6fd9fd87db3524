import type { ClusterRun, HealthLevel } from "../access";
import { awaitHealthy, type Judged } from "../cluster/health";
import type { Lifecycle } from "../lifecycle";
import { Operation } from "../operation";

export interface HealthInputs {
  readonly level: HealthLevel;
  /** A hash of the machines and of all else whose change repeats the check. */
  readonly trigger: string;
}

export interface HealthRun extends ClusterRun {
  readonly machines: readonly Judged[];
}

export const health: Lifecycle<HealthInputs, HealthInputs, HealthRun> = {
  async apply(_olds, news, { access, timeout, machines }) {
    const cluster = { health: news.level, controlPlanes: machines.filter(({ controlPlane }) => controlPlane) };
    await Operation.run(access, timeout, (operation) => awaitHealthy(operation, machines, cluster));
    return news;
  },
};
