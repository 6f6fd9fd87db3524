import { isList, isMapping, type Value } from "../core/value";
import { resolvePlain } from "../config/yaml/resolve";
import { resolveSwitch } from "../core/switch";

/*
 * A schematic's id is the hash of what Go's YAML library writes for it, so every byte counts here. Our config writer
 * will not do: it sorts keys, and quotes more than Go does.
 */

const STEP = 4;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const STRUCTURE = /^[-?:](?: |$)|^[ ,[\]{}#&*!|>'"%@`]|^(?:---|\.\.\.)|: | #|[ :]$/;

/** Whether the form that Go gives this text is one of those written here. */
export function isSchematicText(text: string): boolean {
  return /^[\x20-\x7e\n]*$/.test(text) && (!text.includes("\n") || !/^\s| $|\n\n$| \n/.test(text));
}

function scalar(text: string, indent: number): string {
  if (text.includes("\n")) {
    const lines = text.replace(/\n$/, "").split("\n");
    return `|${text.endsWith("\n") ? "" : "-"}\n${lines.map((line) => line && " ".repeat(indent) + line).join("\n")}`;
  }
  const { value, timestamp } = resolvePlain(text);
  const looksTyped = value !== text || timestamp || resolveSwitch(text) !== undefined || BASE_60.test(text);
  if (looksTyped || text === "<<") return JSON.stringify(text);
  return STRUCTURE.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

function write(value: Value, indent: number): string {
  if (typeof value === "string") return scalar(value, indent);
  const margin = `\n${" ".repeat(indent)}`;
  if (isList(value)) return value.map((item) => `- ${write(item, indent + 2)}`).join(margin);
  if (!isMapping(value)) return String(value);
  const deeper = indent + STEP - (indent % STEP);
  const lines = Object.entries(value).map(([key, child]) => {
    const isNested = typeof child === "object" && child !== null && Object.keys(child).length > 0;
    return `${scalar(key, indent)}:${isNested ? `\n${" ".repeat(deeper)}` : " "}${write(child, deeper)}`;
  });
  return lines.join(margin) || "{}";
}

/** Keys come in the order given. Every text passes `isSchematicText`, and no list is empty. */
export function schematicText(schematic: Value): string {
  return `${write(schematic, 0)}\n`;
}
