// Nothing takes down a control plane that etcd's quorum needs.
import { label, type Peer } from "../access";
import type { Roll } from "../machine/state";
import { NotYet, type Operation } from "../operation";
import { describeUnhealthy, isHealthy, isRunning, listMembers, survey } from "./etcd";

const quorumOf = (voters: number) => Math.floor(voters / 2) + 1;

/** Returns once the machine may reboot. With one or two control planes there is no way round an outage. */
export async function awaitSpareMember(
  operation: Operation,
  machine: Peer,
  { controlPlanes, departing }: Roll,
): Promise<void> {
  if (controlPlanes.length < 3) return;
  const others = [...controlPlanes.filter(({ name }) => name !== machine.name), ...departing];
  return awaitOthers(operation, machine, others, "reboot", quorumOf);
}

/** Returns once the other members have quorum among themselves. */
export function awaitSafeToLeave(operation: Operation, machine: Peer, others: readonly Peer[]): Promise<void> {
  return awaitOthers(operation, machine, others, "leave etcd", (voters) => quorumOf(voters - 1));
}

function awaitOthers(
  operation: Operation,
  machine: Peer,
  peers: readonly Peer[],
  action: string,
  needed: (voters: number) => number,
) {
  return operation.until(`${label(machine)} to be able to ${action} without the loss of etcd's quorum`, async () => {
    const views = await survey(operation, [machine, ...peers]);
    const [self, ...others] = views;
    if (!self?.answers) throw new NotYet("it does not answer");
    // It does not vote, so nothing depends on it. This lets the roll bring the fix for a broken member.
    if (!isRunning(self)) return;
    // Quorum is lost already.
    if (self.service?.healthy === false && !others.some(isHealthy)) return;
    const voters = (await listMembers(views)).members.filter(({ isLearner }) => !isLearner);
    const healthy = voters.filter(
      ({ id }) => id !== self.id && others.some((view) => view.id === id && isHealthy(view)),
    );
    if (healthy.length >= needed(voters.length)) return;
    const why = describeUnhealthy(others) || "the other members are not control planes of this program";
    throw new NotYet(
      `${healthy.length} of the other members are healthy, and quorum takes ${needed(voters.length)}: ${why}`,
    );
  });
}
