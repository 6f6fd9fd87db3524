import { retry, uncordon } from "../../clients/kubernetes";
import { label, type Peer, usesKubernetes } from "../access";
import { describeUnhealthy, hasEtcd, isHealthy, survey } from "../cluster/etcd";
import { awaitHealthy } from "../cluster/health";
import { reachKubernetes } from "../cluster/kubernetes";
import { awaitSpareMember } from "../cluster/quorum";
import { NotYet, type Operation } from "../operation";
import type { Configured } from "./find";
import type { Sighting } from "./observe";
import type { MachineInputs, Roll } from "./state";

/** What a machine's change waits for: quorum before it goes down, and its health before the next one starts. */
export class Gate {
  private constructor(
    private readonly operation: Operation,
    private readonly machine: MachineInputs,
    private readonly before: Sighting | undefined,
    private readonly hadHealthyEtcd: boolean,
    /** Absent outside a cluster and before its bootstrap, when there is no etcd to protect and no health to ask for. */
    readonly roll: Roll | undefined,
  ) {}

  static async before(
    operation: Operation,
    machine: MachineInputs,
    found: Configured | undefined,
    roll?: Roll,
  ): Promise<Gate> {
    // Workers always come after the bootstrap.
    if (!machine.controlPlane) return new Gate(operation, machine, found?.sighting, false, roll);
    const own = found && (await operation.until(`${label(machine)} to answer`, () => ownEtcd(found)));
    const bootstrapped =
      roll && (own?.hasData || (await hasEtcd(operation, [...roll.controlPlanes, ...roll.departing])));
    return new Gate(operation, machine, found?.sighting, own?.healthy ?? false, bootstrapped ? roll : undefined);
  }

  /** `at` is where the machine is now. */
  async beforeOutage(at: Peer): Promise<void> {
    if (this.roll && this.machine.controlPlane) await awaitSpareMember(this.operation, at, this.roll);
  }

  async after({ bootId, activeDigest, identity: { nodename } }: Sighting): Promise<void> {
    const { operation, machine, before, roll } = this;
    // At any level, and for a lone ConfigApply too: the next control plane may be waiting to reboot.
    if (this.hadHealthyEtcd && before?.bootId !== bootId) {
      await operation.until(`the etcd of ${label(machine)} to be back`, async () => {
        const views = await survey(operation, [machine]);
        if (!views.every(isHealthy)) throw new NotYet(describeUnhealthy(views));
      });
    }
    if (!roll) return;
    // Talos acts on a config a moment after it takes it, so health straight after a change may be the old config's.
    const changedInPlace = before?.bootId === bootId && before.activeDigest !== activeDigest;
    await awaitHealthy(operation, [machine], roll, changedInPlace ? roll.settle : 0);
    if (!usesKubernetes(roll.health) || !nodename) return;
    // Whether or not this run drained it: an interrupted one may have.
    const kubernetes = await reachKubernetes(operation, roll.controlPlanes);
    await retry(`${label(machine)} could not be uncordoned`, operation, () => uncordon(kubernetes, nodename));
  }
}

async function ownEtcd({ client }: Configured) {
  const [hasData, services] = await Promise.all([client.etcdHasData(), client.services()]);
  return { hasData, healthy: services.some(({ id, healthy }) => id === "etcd" && healthy) };
}
