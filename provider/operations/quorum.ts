// Nothing takes down a control plane that etcd's quorum needs.
import type { EtcdMember } from "../clients/talos";
import { isSameAddress, label, type Peer } from "../plan/peer";
import { quorumObstacle } from "../plan/quorum";
import {
  describeUnhealthy,
  type EtcdView,
  hostsOf,
  isHealthy,
  isRunning,
  listMembers,
  survey,
  unaccounted,
} from "./etcd";
import { NotYet, type Operation } from "./operation";

/** The other control planes that are known. etcd's own list names the rest. */
export interface Neighbours {
  readonly peers: readonly Peer[];
  /** How many control planes the program has. */
  readonly declared: number;
}

/** Returns once the machine may go down for a while, or leave etcd for good. */
export function awaitQuorumWithout(
  operation: Operation,
  machine: Peer,
  going: "down" | "for-good",
  { peers, declared }: Neighbours,
) {
  const action = going === "down" ? "go down" : "leave etcd";
  return operation.until(`${label(machine)} to be able to ${action} without the loss of etcd's quorum`, async () => {
    const views = await survey(operation, [machine, ...peers.filter((peer) => !isSameAddress(peer, machine))]);
    const [self, ...known] = views;
    if (!self?.answers) throw new NotYet("it does not answer");
    // It does not vote, so nothing depends on it. This lets the roll bring the fix for a broken member.
    if (!isRunning(self)) return;
    // Quorum is lost already.
    if (going === "down" && self.service?.healthy === false && !known.some(isHealthy)) return;
    const voters = (await listMembers(views)).members.filter(({ isLearner }) => !isLearner);
    const obstacleWith = (others: readonly EtcdView[]) => {
      const healthy = voters.filter(
        ({ id }) => id !== self.id && others.some((view) => view.id === id && isHealthy(view)),
      );
      return quorumObstacle(going, { voters: voters.length, healthyOthers: healthy.length, declared });
    };
    if (!obstacleWith(known)) return;
    const forwarded = await survey(
      operation,
      unaccounted(voters, views).flatMap((member) => through(machine, member)),
    );
    const obstacle = obstacleWith([...known, ...forwarded]);
    if (!obstacle) return;
    const why = describeUnhealthy(known) || describeUnhealthy(forwarded) || "no other member has joined";
    throw new NotYet(`${why}. ${obstacle}`);
  });
}

/** A member that the program does not name is asked through the machine itself. */
function through(machine: Peer, member: EtcdMember): Peer[] {
  const endpoint = machine.endpoint ?? machine.node;
  return hostsOf(member)
    .slice(0, 1)
    .map((node) => ({ name: member.hostname || node, node, endpoint }));
}
