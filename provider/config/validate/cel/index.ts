import { memoize } from "../../../core/memoize";
import { formatVersion, parseVersion, type Version } from "../../../core/version";
import type { Context } from "../context";
import type { Field } from "../field";
import { typeOf } from "./checker";
import { buildEnvironment, type EnvironmentName } from "./environments";
import { CelMistake, parse } from "./parse";
import { formatType } from "./types";

const EXAMPLES: Readonly<Record<EnvironmentName, string>> = {
  disk: "disk.transport == 'nvme'",
  volume: "volume.partition_label == 'data'",
  link: "mac(link.permanent_addr) == '00:00:5e:00:53:01'",
  oomTrigger: "memory_full_avg10 > 12.0",
  oomRanking: "double(memory_current.orValue(0u))",
};

/** Parses and type-checks a CEL field as Talos does. Nothing is evaluated. */
export function checkExpression(field: Field, name: EnvironmentName, context: Context, need?: "required"): void {
  if (need) field.require(`a CEL expression, such as ${EXAMPLES[name]}`);
  const mistake = field.text && mistakeIn(field.text, name, context.os);
  if (!mistake) return;
  const place = mistake.offset === undefined ? "" : ` at character ${mistake.offset + 1}`;
  field.error(`invalid CEL expression${place}: ${mistake.message}`, mistake.fix);
}

export function mistakeIn(expression: string, name: EnvironmentName, os: Version): CelMistake | undefined {
  return checkerOf(`${name} ${formatVersion(os)}`)(expression);
}

const checkerOf = memoize((key: string) => {
  const [name, release] = key.split(" ") as [EnvironmentName, string];
  const environment = buildEnvironment(name, parseVersion(release, "osVersion"));
  return memoize((expression: string): CelMistake | undefined => {
    try {
      const result = formatType(typeOf(parse(expression), environment));
      if (result === environment.result) return undefined;
      const fix = `write one that gives a ${environment.result}, such as ${EXAMPLES[name]}`;
      return new CelMistake(`it gives ${result}, not ${environment.result}`, fix);
    } catch (error) {
      if (error instanceof CelMistake) return error;
      if (error instanceof RangeError) return new CelMistake("it is nested too deeply", "make it shorter");
      throw error;
    }
  });
});
