import { createRequire } from "node:module";

/** Loads a library when it is first needed, for synchronous code that often does without it. */
export function onFirstUse<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(__filename)(name) as Library);
}
