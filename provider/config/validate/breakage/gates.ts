import { hasUnknown } from "../../../core/unknown";
import type { Field } from "../field";
import type { Effective } from "./effective";
import { parseBool, partsOf, type Program } from "./programs";
import { Table } from "./table";
import { ETCD, KUBERNETES } from "./tables/gates";
import { lookUp } from "./unknown-name";

const KUBERNETES_GATES = new Table(KUBERNETES);
const ETCD_GATES = new Table(ETCD);
/** These switch every gate of a stage. */
const GROUPS = ["AllAlpha", "AllBeta"];

interface Gate {
  readonly name: string;
  /** Undefined if it is not true or false. */
  readonly on: boolean | undefined;
  readonly field: Field;
}

const gatesInConfig = (program: Program) => program.config.get("featureGates");

/** The gates that the config sets for a program. A later one overrides an earlier one. */
function gatesOf(program: Program): Gate[] {
  const configured = gatesInConfig(program).entries.filter((field) => typeof field.value === "boolean");
  const argument = program.argument("feature-gates");
  return [
    ...configured.map((field) => ({ name: String(field.key), on: field.filled, field })),
    ...(partsOf(argument) ?? []).map((part) => {
      const [, name = "", value] = /^(?:kube:)?([^=]*?)\s*(?:=\s*(.*))?$/s.exec(part) ?? [];
      return { name, on: parseBool(value), field: argument };
    }),
  ];
}

/** With this flag, a program takes its gates' defaults and locks from an older release. */
const mayEmulate = (program: Program) => !program.argument("emulated-version").absent;

/** Whether a Kubernetes gate is on. Undefined where that cannot be told, as for a release without the gate. */
export function isGateOn(program: Program, name: string): boolean | undefined {
  const release = KUBERNETES_GATES.at(program.minor);
  const detail = release?.isCertain ? release.names.get(name) : undefined;
  if (!detail || hasUnknown([gatesInConfig(program).value, program.argument("feature-gates").value])) return undefined;
  const gates = gatesOf(program);
  const set = gates.findLast((gate) => gate.name === name);
  if (set) return set.on;
  return mayEmulate(program) || gates.some((gate) => GROUPS.includes(gate.name)) ? undefined : detail.startsWith("on");
}

/** Feature gates that a program's release lacks, or has locked to the other value. */
export function checkGates({ programs }: Effective): void {
  for (const program of Object.values(programs)) {
    if (program.args.absent && program.config.absent) continue;
    const table = program.name === "etcd" ? ETCD_GATES : KUBERNETES_GATES;
    for (const { name, on, field } of gatesOf(program)) {
      if (name.includes("$(")) continue;
      if (on === undefined) {
        const message = `a feature gate is not set to true or false, so ${program.name} does not start`;
        field.error(message, "write them as in One=true,Other=false");
        continue;
      }
      const detail = GROUPS.includes(name) ? undefined : lookUp(table, program, "feature gate", name, field);
      if (detail === `${on ? "off" : "on"} locked` && !mayEmulate(program)) {
        const message = `the feature gate ${name} is locked to ${!on}, so ${program.title} does not start`;
        field[table.at(program.minor)?.isCertain ? "error" : "advise"](message, "remove it");
      }
    }
  }
}
