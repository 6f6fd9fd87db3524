import { nearest } from "../../../core/suggest";
import type { Field } from "../field";
import type { Program } from "./programs";
import type { Table } from "./table";

/** Reports a flag, gate or plugin that a program's release lacks, and returns its detail if the release has it. */
export function lookUp(table: Table, program: Program, noun: string, name: string, field: Field): string | undefined {
  const release = table.at(program.minor);
  const detail = release?.names.get(name);
  if (!release || detail !== undefined) return detail;

  const life = table.lifeOf(name);
  const guess = name.length > 3 ? nearest(name, release.names.keys()) : undefined;
  let fix = guess ? `use ${guess}, or remove it` : "remove it";
  if (life && life.last < program.minor!)
    fix = `remove it: the last release to have it is ${program.release(life.last)}`;
  else if (life) fix = `remove it until you run ${program.release(life.first)}, which brought it`;

  if (release.isCertain) field.error(`${program.title} has no ${noun} ${name}, and does not start with it`, fix);
  else field.advise(`${program.title} is newer than this package knows, and may not have the ${noun} ${name}`, fix);
  return undefined;
}
