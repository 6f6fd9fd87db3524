import type * as Cel from "@marcbachmann/cel-js";
import type { Field } from "../../config/validate/field";
import { onFirstUse } from "../../core/on-first-use";
import type { DiskFacts, LinkFacts } from "./facts";

const cel = onFirstUse<typeof Cel>("@marcbachmann/cel-js");

/** The numbers that are `int` in CEL. All others are `uint`. */
const SIGNED = ["type", "operationalState", "speedMegabits", "port", "duplex"];

/** Talos's patterns, where `*` stands for any text. */
function glob(pattern: string, text: string): boolean {
  const [first = "", ...others] = pattern.split("*");
  const last = others.pop();
  if (last === undefined) return text === pattern;
  let position = text.startsWith(first) ? first.length : Infinity;
  for (const part of others) {
    const found = text.indexOf(part, position);
    position = found < position ? Infinity : found + part.length;
  }
  return position <= text.length - last.length && text.endsWith(last);
}

const uint = (value: number | bigint): unknown => cel().evaluate(`${value}u`);

function asMessage(facts: object): Record<string, unknown> {
  const entries = Object.entries(facts).map(([key, value]: [string, unknown]) => {
    const name = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    if (typeof value === "number") return [name, SIGNED.includes(key) ? BigInt(value) : uint(value)];
    return [name, key.endsWith("Addr") ? new Uint8Array(Buffer.from(String(value).replaceAll(":", ""), "hex")) : value];
  });
  return Object.fromEntries(entries) as Record<string, unknown>;
}

function evaluate(expression: string, variables: Cel.Context): boolean | undefined {
  const { Environment, EvaluationError, ParseError, TypeError } = cel();
  const environment = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false })
    .registerFunction("glob(string, string): bool", glob)
    .registerFunction("mac(bytes): string", (bytes: Uint8Array) =>
      Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(":"),
    );
  try {
    return environment.evaluate(expression, variables) === true;
  } catch (error) {
    if ([EvaluationError, ParseError, TypeError].some((kind) => error instanceof kind)) return undefined;
    throw error;
  }
}

/** Whether a CEL disk selector picks this disk. Undefined if it cannot be evaluated, as when it reads a missing fact. */
export function matchesDisk(expression: string, disk: DiskFacts, { isSystemDisk = false } = {}): boolean | undefined {
  const units = [..."KMGTPE"].flatMap((letter, index): [string, unknown][] => [
    [`${letter === "K" ? "k" : letter}B`, uint(1000n ** BigInt(index + 1))],
    [`${letter}iB`, uint(1024n ** BigInt(index + 1))],
  ]);
  return evaluate(expression, { ...Object.fromEntries(units), disk: asMessage(disk), system_disk: isSystemDisk });
}

/** A bond gives its members its own address, but only after a selector has picked them. */
const asAtBoot = (link: LinkFacts): LinkFacts =>
  link.slaveKind === "bond" && link.permanentAddr ? { ...link, hardwareAddr: link.permanentAddr } : link;

/** Whether a LinkAliasConfig's CEL selector picks this link. Undefined if it cannot be evaluated. */
export function matchesLink(expression: string, link: LinkFacts): boolean | undefined {
  return evaluate(expression, { link: asMessage(asAtBoot(link)) });
}

/** Whether a v1alpha1 `deviceSelector` picks this link. */
export function matchesDevice(selector: Field, link: LinkFacts): boolean {
  const { hardwareAddr, permanentAddr, pciid, driver, busPath } = asAtBoot(link);
  const facts = { hardwareAddr, permanentAddr, pciID: pciid, driver, busPath };
  const physical = selector.get("physical");
  return (
    Object.entries(facts).every(([key, fact]) => glob(selector.get(key).text || "*", fact)) &&
    (physical.absent || physical.filled === link.physical)
  );
}
