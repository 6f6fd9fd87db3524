// Without translation, a classic field needs the document that it clashes with deleted. Patches that do so must not
// lose that field once it has moved into the very document.
import { V1ALPHA1 } from "../document";
import type { Step, StrategicStep } from "../patch";
import type { ProblemFields } from "../../core/problem";
import { byId } from "./lower";
import { hostname } from "./sections/host";
import type { Translation } from "./translation";

/** Moves each patch's deletions of whole documents ahead of its v1alpha1 document. */
export function deletionsFirst(steps: readonly Step[]): Step[] {
  const result: Step[] = [];
  for (const step of steps) {
    let place = result.length;
    if (step.format === "strategic" && step.deletesDocument) {
      for (let index = place - 1; index >= 0; index--) {
        const earlier = result[index]!;
        if (earlier.format !== "strategic" || earlier.source.name !== step.source.name) break;
        if (earlier.document === step.document) break;
        if (earlier.document === V1ALPHA1) place = index;
      }
    }
    result.splice(place, 0, step);
  }
  return result;
}

/** What a deletion means for the settings of earlier classic patches. */
export function judgeDeletion(
  step: StrategicStep,
  { changed }: Translation,
): { skip?: boolean; warning?: ProblemFields } {
  for (const [section, { settings, lowered }] of changed) {
    if (section.clashes?.[0] !== step.kind || !byId(lowered.documents).has(step.document)) continue;
    // The section takes the document's place anyway.
    if (lowered.kept) return { skip: true };
    if (section === hostname && settings.hostname !== undefined) {
      const message = "is not deleted, since it holds the hostname that an earlier patch set";
      const fix = "remove this deletion; to unset the hostname, delete machine.network.hostname";
      return { skip: true, warning: { message, fix } };
    }
    const message = `is deleted together with what an earlier patch set for ${section.name}`;
    return { warning: { message, fix: "to keep those settings, remove this deletion" } };
  }
  return {};
}
