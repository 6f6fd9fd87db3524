import { createHash } from "node:crypto";

/** Random choices that depend only on `seed`, so that one case can be run again alone. */
export function randomFrom(seed) {
  let counter = 0;
  const next = () => createHash("sha1").update(`${seed}/${counter++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (share) => next() < share,
    pick: (choices) => choices[between(0, choices.length - 1)],
    some: (low, high, make) => Array.from({ length: between(low, high) }, make),
  };
}
