// Telling our own unfinished work on a machine from someone else's edit.
import type { Config } from "../config/document";
import { readView, viewOf } from "../config/redact";
import { equalValues } from "../core/value";
import { changedFields } from "./changes";
import { imagesOf, withImages } from "./components";
import { digestOf } from "./digest";
import type { MachineInputs } from "./machine-inputs";
import type { MachineQuestion } from "./machine-question";
import { apartFromLineage } from "./rotation-guard";
import type { Sighting } from "./sight";

/** The fields of a config on the machine that neither the state nor the mark accounts for, if there is one. */
export function handEditOf(seen: Sighting, stored: MachineInputs, question: MachineQuestion): string | undefined {
  const { wanted, hashKey, hasNewSecrets, rotating } = question;
  if (hasNewSecrets) return undefined;
  const { mark, active, activeDigest, persistent, persistentDigest } = seen;
  const ours = [stored.digest, wanted.digest, mark?.sending, ...(mark?.accepted ?? [])];
  const unmoved = (config: Config) =>
    mark?.componentsMoved ? withImages(config, imagesOf(readView(stored.view))) : config;
  const isRotated = (config: Config) =>
    rotating !== undefined &&
    equalValues(
      apartFromLineage(readView(viewOf(config, question)), rotating),
      apartFromLineage(readView(stored.view), rotating),
    );
  const isOurs = (config: Config, digest: string) =>
    ours.includes(digest) ||
    (mark?.componentsMoved === true && ours.includes(digestOf(unmoved(config), hashKey))) ||
    isRotated(unmoved(config));
  // While our config is staged, the active one is on its way out. Before Talos 1.10 a staged config cannot be read.
  const isStaged = persistentDigest ? persistentDigest === stored.digest : !mark && stored.awaitingBoot !== undefined;
  const edited = [
    !isStaged && !isOurs(active, activeDigest) && active,
    persistent && !isOurs(persistent, persistentDigest!) && persistent,
  ].find(Boolean);
  return edited ? changedFields(stored.view, viewOf(edited, question)) || "the order of its documents" : undefined;
}
