import { unescapePathComponent } from "fast-json-patch";
import type { Step } from "../patch";
import type { Path } from "../../core/problem";
import type { Node } from "../yaml";
import type { Section } from "./section";

/** The sections that a step of the v1alpha1 document can read or change. Only these have to be lifted for it. */
export function sectionsInReach(step: Step, sections: readonly Section[]): Section[] {
  if (step.format === "unknown") return [];
  const paths = pathsOf(step);
  const body = step.format === "json6902" ? undefined : step.body;
  const reaches = (field: Path) =>
    (body !== undefined && mentions(body, field)) ||
    paths.some((path) => path.every((key, depth) => depth >= field.length || key === field[depth]));
  return sections.filter(
    ({ fields, uses }) => Object.values(fields).some(reaches) || (uses && Object.values(uses).some(reaches)),
  );
}

function pathsOf(step: Step): Path[] {
  if (step.format === "strategic") return step.deletions.map(({ path }) => path);
  if (step.format !== "json6902") return [];
  const pointers = step.operations.flatMap(({ path, from }) => (from === undefined ? [path] : [path, from]));
  return pointers.map((pointer) => pointer.split("/").slice(1).map(unescapePathComponent));
}

function mentions(body: Node, field: Path): boolean {
  let node: Node | undefined = body;
  for (const key of field) {
    // What replaces a whole map, null and unknown included, reaches all that is in it.
    if (node.kind !== "map" || node.replace) return true;
    node = node.entries.get(String(key));
    if (!node) return false;
  }
  return true;
}
