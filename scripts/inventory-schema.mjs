// Writes schemas/inventory.schema.json from the model and the recipes. Build first.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const { KINDS } = require("../dist/provider/config/model");
const { RECIPES } = require("../dist/provider/config/recipes/catalogue");
const { shapeOf } = require("../dist/provider/inventory/section-shape");
const { schematicShape } = require("../dist/provider/inventory/schematic-shape");
const { valuesShape } = require("../dist/provider/inventory/values");
const shapes = require("../dist/provider/inventory/shapes");

export const SCHEMA_FILE = fileURLToPath(new URL("../schemas/inventory.schema.json", import.meta.url));

const ref = (name) => ({ $ref: `#/definitions/${name}` });
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const closed = (properties, ...required) => ({ type: "object", properties, required, additionalProperties: false });

/** Shapes that many places share. */
const NAMED = new Map([
  [shapes.patchShape, "patch"],
  [schematicShape, "schematic"],
  [shapes.settingsFields.machine, "machine"],
  [shapes.settingsFields.cluster, "cluster"],
  ...Object.entries(RECIPES).map(([name, { shape }]) => [shape, name]),
]);

const schemaOf = (shape) => (NAMED.has(shape) ? ref(NAMED.get(shape)) : expand(shape));

/** Any value may be left empty or be a `$patch` directive. A text field takes any scalar, as it is spelt. */
function expand(shape) {
  const { description } = shape;
  const mapping = (rest) => ({ description, type: ["object", "null"], ...rest });
  const orDirective = (...forms) => ({ description, anyOf: [...forms, ref("directive")] });
  switch (shape.type) {
    case "string":
      return shape.values ? orDirective({ enum: shape.values }) : { description, ...ref("text") };
    case "boolean":
      return { description, ...ref("flag") };
    case "integer":
      if (!shape.range) return { description, ...ref("integer") };
      return orDirective({ type: "integer", minimum: shape.range[0], maximum: shape.range[1] });
    case "list":
      return orDirective({ type: "array", items: schemaOf(shape.item) });
    case "map":
      return mapping({ properties: { $patch: ref("action") }, additionalProperties: schemaOf(shape.value) });
    case "object":
      return mapping({
        properties: { ...mapValues(shape.fields, schemaOf), $patch: ref("action") },
        additionalProperties: false,
      });
    case "either":
      return { description, anyOf: shape.forms.map(schemaOf) };
    default:
      return {};
  }
}

function patchSchemas() {
  const [[, v1alpha1], ...kinds] = KINDS;
  const having = (key) => ({ type: "object", required: [key] });
  const when = (key, value, then) => ({ if: { ...having(key), properties: { [key]: { const: value } } }, then });
  const settings = { name: ref("text"), format: { enum: ["strategic", "json6902", "merge"] }, document: ref("text") };
  const forms = {
    file: closed({ file: { type: "string" }, ...settings }),
    patch: closed({ patch: {}, ...settings }),
    recipe: {
      ...closed({ recipe: { enum: Object.keys(RECIPES) }, options: {} }, "options"),
      allOf: Object.keys(RECIPES).map((name) => when("recipe", name, { properties: { options: ref(name) } })),
    },
    kind: ref("document"),
  };
  return {
    patch: {
      description: "A document, a list of RFC 6902 operations, YAML text, a recipe, or { file: PATH }.",
      if: { type: "object" },
      then: Object.entries(forms).reduceRight(
        (otherwise, [key, then]) => ({ if: having(key), then, else: otherwise }),
        expand(shapeOf(v1alpha1)),
      ),
      else: { type: ["string", "array", "null"] },
    },
    document: {
      properties: { kind: { enum: kinds.map(([kind]) => kind) } },
      allOf: kinds.map(([kind, type]) => when("kind", kind, expand(shapeOf(type)))),
    },
  };
}

export function inventorySchemaText() {
  const orDirective = (...forms) => ({ anyOf: [...forms, ref("directive")] });
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A pulumi-talos-fleet inventory",
    ...closed(
      { $schema: { type: "string" }, values: expand(valuesShape), ...mapValues(shapes.inventoryFields, schemaOf) },
      ...shapes.REQUIRED_KEYS,
    ),
    definitions: {
      action: { enum: ["delete", "replace"] },
      directive: { ...closed({ $patch: ref("action") }, "$patch"), type: ["object", "null"] },
      text: orDirective({ type: ["string", "number", "boolean"] }),
      flag: orDirective({ type: "boolean" }, { enum: ["yes", "no", "on", "off"] }, ref("reference")),
      integer: orDirective({ type: "integer" }, ref("reference")),
      reference: { type: "string", pattern: "^\\$\\{values\\.[^}]+\\}$" },
      ...Object.fromEntries([...NAMED].map(([shape, name]) => [name, expand(shape)])),
      ...patchSchemas(),
    },
  };
  return `${JSON.stringify(schema, undefined, 1)}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(SCHEMA_FILE, inventorySchemaText());
