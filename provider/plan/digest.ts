import { createHmac } from "node:crypto";
import { type Config, documentKind } from "../config/document";
import { emitConfig } from "../config/yaml";

/**
 * Equal for configs that mean the same: comments, layout and the order of kinds do not count. It is keyed, since
 * the state shows all of a config but its secrets, and a plain hash would let one be guessed.
 */
export function digestOf(config: Config, hashKey: string): string {
  // Documents of one kind keep their order, which matters for authorizers and link aliases.
  const sorted = config.toSorted(
    (a, b) => Number(documentKind(a) > documentKind(b)) - Number(documentKind(a) < documentKind(b)),
  );
  return createHmac("sha256", hashKey).update(emitConfig(sorted)).digest("hex").slice(0, 32);
}
