// The arithmetic of etcd's quorum.

export const quorumOf = (voters: number) => Math.floor(voters / 2) + 1;

/** With fewer control planes than this, every reboot of one is an outage. */
export const FEWEST_FOR_A_SPARE = 3;

export interface Votes {
  /** The voting members, the one in question among them. */
  readonly voters: number;
  /** How many of the other voters are healthy. */
  readonly healthyOthers: number;
  /** How many control planes the program has. Some may not have joined yet. */
  readonly declared: number;
}

/** Why a voting member must not go down for a while, or leave for good. Undefined if it may. */
export function quorumObstacle(going: "down" | "for-good", { voters, healthyOthers, declared }: Votes) {
  if (going === "down" && Math.max(voters, declared) < FEWEST_FOR_A_SPARE) return undefined;
  const needed = quorumOf(going === "down" ? voters : voters - 1);
  return healthyOthers >= needed
    ? undefined
    : `${healthyOthers} of the other members are healthy, and quorum takes ${needed}`;
}
