// Writes docs/reference.md from the catalogue of resources and look-ups. Build first.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";

const require = createRequire(import.meta.url);
const { LOOKUPS, RESOURCES } = require("../dist/sdk/catalogue");
const {
  capitalised,
  isOfLayer,
  isTalosSection,
  itemOf,
  placeOf,
  typeNameOf,
  wordsFor,
} = require("../dist/sdk/catalogue/fields");
const { inventoryFields } = require("../dist/provider/inventory/shapes");

export const REFERENCE_FILE = fileURLToPath(new URL("../docs/reference.md", import.meta.url));

const INTRODUCTION = `# Reference

The arguments and outputs of each resource and look-up. \`npm run generate\` writes this page from the descriptions that
also check the arguments. [Other languages](languages.md) have the same names, in their own letter case.

A duration is text such as \`"90s"\`, \`"10m"\` or \`"30d"\`, or a number of seconds. A field with \`?\` may be left out.
[Patches](patches.md) and [recipes](recipes.md) have their own pages.`;

const SCALARS = { string: "text", integer: "integer", number: "number", boolean: "boolean", duration: "duration" };

const code = (text) => `\`${text}\``;
const link = (name) => `[${name}](#${name.toLowerCase()})`;

/** Outside code spans, Markdown must not take a description's characters for its own. */
const escaped = (text) => text.replace(/`[^`]*`|[<>*_[\]\\]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (heads, rows) => [heads, heads.map(() => "-"), ...rows].map(row).join("\n");

class Page {
  /** The objects that get a section, by name. It grows while they are written. */
  types = new Map();

  typeOf(shape, place) {
    if (isTalosSection(shape)) return "mapping";
    if (shape.reference) return `${link(shape.reference.name)}${shape.reference.orText ? " or text" : ""}`;
    if (shape.values) return shape.values.map(code).join(", ");
    if (shape.type === "either") return shape.forms.map((form) => this.typeOf(form, place)).join(", or ");
    if (shape.type === "list") return `list of ${this.itemType(shape.item, place)}`;
    if (shape.type === "map") return `map of ${this.itemType(shape.value, place)}`;
    return shape.type === "object" ? this.objectType(shape, place) : (SCALARS[shape.type] ?? "any");
  }

  itemType(shape, place) {
    const type = this.typeOf(shape, itemOf(place));
    return shape.type === "either" || shape.values ? `(${type})` : type;
  }

  /** One whose fields have no descriptions is written out in place. */
  objectType(shape, place) {
    const name = typeNameOf(shape, place);
    const fields = Object.entries(shape.fields);
    if (fields.some(([, { description }]) => description)) {
      this.types.set(name, shape);
      return link(name);
    }
    return code(`{ ${fields.map(([key]) => (shape.required?.includes(key) ? key : `${key}?`)).join(", ")} }`);
  }

  argumentTable(owner, { fields, required = [] }, leavesOut = () => false, head = "Argument") {
    const rows = Object.entries(fields).flatMap(([key, shape]) => {
      if (leavesOut(key, shape)) return [];
      const { effect, default: note = "" } = wordsFor(shape);
      const type = this.typeOf(shape, placeOf(owner, key, shape));
      return [[code(key), type, required.includes(key) ? "required" : escaped(note), escaped(effect)]];
    });
    return table([head, "Type", "Default", "Effect"], rows);
  }

  outputTable(owner, fields, head = "Output") {
    const rows = Object.entries(fields).map(([key, shape]) => [
      code(key),
      `${this.typeOf(shape, placeOf(owner, key, shape))}${shape.secret ? ", secret" : ""}`,
      escaped(wordsFor(shape).effect),
    ]);
    return rows.length > 0 ? table([head, "Type", "Holds"], rows) : "It has no outputs.";
  }

  resource({ Class: { name }, description, args, outputs, takesInventory }) {
    const isOfInventory = (key) => takesInventory && key in inventoryFields;
    return [
      `### ${name}`,
      `${escaped(description)}${takesInventory ? ` It takes the keys of an ${link("Inventory")}, and these:` : ""}`,
      this.argumentTable(name, args, isOfInventory),
      this.outputTable(`${name}Current`, outputs),
    ];
  }

  lookup({ name, description, args, result }) {
    const owner = capitalised(name);
    return [
      `### ${name}`,
      escaped(description),
      this.argumentTable(owner, args),
      this.outputTable(owner, result.fields, "Result"),
    ];
  }

  type(name, shape) {
    const isInherited = (key, field) => name !== "Layer" && isOfLayer(key, field);
    const isLayer = Object.entries(shape.fields).some(([key, field]) => key === "patches" && isInherited(key, field));
    const isResult = /^Get|Current/.test(name);
    return [
      `### ${name}`,
      ...(isLayer ? [`It has the keys of a ${link("Layer")}, and these:`] : []),
      isResult ? this.outputTable(name, shape.fields, "Key") : this.argumentTable(name, shape, isInherited, "Key"),
    ];
  }
}

export async function referenceText() {
  const page = new Page();
  const { required } = RESOURCES.find(({ takesInventory }) => takesInventory).args;
  page.types.set("Inventory", { fields: inventoryFields, required });
  const blocks = [INTRODUCTION, "## Resources", ...RESOURCES.flatMap((entry) => page.resource(entry))];
  blocks.push("## Look-ups", ...LOOKUPS.flatMap((lookup) => page.lookup(lookup)), "## Types");
  for (const [name, shape] of page.types) blocks.push(...page.type(name, shape));
  return format(blocks.join("\n\n"), { ...(await resolveConfig(REFERENCE_FILE)), parser: "markdown" });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE_FILE, await referenceText());
