// The plugin's Pulumi schema, from which `pulumi package add` generates an SDK for each language.
import type { Fields, Shape } from "../../provider/core/shape";
import { inventoryFields } from "../../provider/inventory/shapes";
import type { Arguments } from "../../provider/resources/arguments";
import { LOOKUPS, RESOURCES } from "../catalogue";
import { type CataloguedShape, type Entry, tokenOf } from "../catalogue/entry";
import {
  capitalised,
  isTalosSection,
  itemOf,
  placeOf,
  typeNameOf,
  withDefaultsInWords,
  wordsFor,
} from "../catalogue/fields";
import { INVENTORY_FILE_FIELDS } from "./files";

type Spec = Record<string, unknown>;

const ANY = { $ref: "pulumi.json#/Any" };
const TEXT = { type: "string" };

/** What decides which resources there are, and so cannot be an Output. */
const PLAIN = new Set([
  "Node.type",
  ...RESOURCES.filter(({ takesInventory }) => takesInventory).flatMap(({ Class }) =>
    ["nodes", "pools", ...Object.keys(INVENTORY_FILE_FIELDS)].map((key) => `${Class.name}.${key}`),
  ),
]);

/** Gathers the named types that the shapes need. */
class Types {
  readonly all: Record<string, Spec> = {};

  properties(fields: Fields, owner: string, more?: (shape: Shape, spec: Spec) => Spec): Record<string, Spec> {
    const propertyOf = (key: string, shape: Shape): Spec => {
      const { effect, default: note, isRequired } = wordsFor(shape);
      const ending = note && (isRequired ? `${capitalised(note)}.` : `Default: ${note}.`);
      const description = [effect, ending].filter(Boolean).join(" ") || undefined;
      const spec = this.specOf(shape, placeOf(owner, key, shape));
      return { ...spec, description, plain: PLAIN.has(`${owner}.${key}`) || undefined, ...more?.(shape, spec) };
    };
    return Object.fromEntries(Object.entries(fields).map(([key, shape]) => [key, propertyOf(key, shape)]));
  }

  private specOf(shape: CataloguedShape, place: string): Spec {
    if (isTalosSection(shape)) return { type: "object", additionalProperties: ANY };
    if (shape.reference) {
      const resource = { $ref: `#/resources/${tokenOf(shape.reference.name)}` };
      return shape.reference.orText ? { oneOf: [TEXT, resource] } : resource;
    }
    const name = typeNameOf(shape, place);
    switch (shape.type) {
      case "string":
        return shape.values ? this.named(name, { ...TEXT, enum: shape.values.map(constantOf) }) : TEXT;
      case "duration":
        return TEXT;
      case "list":
        return { type: "array", items: this.specOf(shape.item, itemOf(place)) };
      case "map":
        return { type: "object", additionalProperties: this.specOf(shape.value, itemOf(place)) };
      case "object": {
        // A later layer may give only a part of what an earlier one has.
        const required = name.startsWith("Layer") ? undefined : shape.required;
        return this.named(name, { type: "object", properties: this.properties(shape.fields, name), required });
      }
      case "either":
        return { oneOf: shape.forms.map((form) => this.specOf(form, placeOfForm(form, place))) };
      case "any":
        return ANY;
      default:
        return { type: shape.type };
    }
  }

  private named(name: string, type: Spec): Spec {
    const known = this.all[tokenOf(name)];
    if (known && JSON.stringify(known) !== JSON.stringify(type)) throw new Error(`two types are named ${name}`);
    this.all[tokenOf(name)] = type;
    return { $ref: `#/types/${tokenOf(name)}` };
  }
}

/** Without a name, Go's constant for `kubernetes-api` would be `ClusterHealth_Kubernetes_Api`. */
const constantOf = (value: string) => ({
  value,
  name: value
    .match(/[a-z\d]+/gi)
    ?.map(capitalised)
    .join(""),
});

const placeOfForm = (form: Shape, place: string) => (form.type === "string" ? `${place}Name` : place);

/** A schema can give a default only for a scalar. The others are in the description. */
function withDefault({ default: value, type }: Shape, { oneOf }: Spec): Spec {
  const fits = typeof value === ({ duration: "string", integer: "number" }[type as string] ?? type);
  return fits && !oneOf ? { default: value } : {};
}

const withSecrecy = ({ secret }: Shape): Spec => ({ secret });

/** A file or a `configuration` may give the inventory, so an SDK must neither demand its keys nor fill them in. */
function argumentsOf({ args, takesInventory }: Entry): Arguments {
  if (!takesInventory) return args;
  const inventory = Object.entries(args.fields).filter(([key]) => key in inventoryFields);
  const fields = { ...INVENTORY_FILE_FIELDS, ...args.fields, ...withDefaultsInWords(Object.fromEntries(inventory)) };
  return { fields, required: [] };
}

export function pluginSchema(version: string) {
  const types = new Types();
  const resources = RESOURCES.map((entry) => {
    const { Class, description, outputs } = entry;
    const { fields, required } = argumentsOf(entry);
    const resource = {
      isComponent: true,
      description,
      inputProperties: types.properties(fields, Class.name, withDefault),
      requiredInputs: required,
      properties: types.properties(outputs, `${Class.name}Current`, withSecrecy),
      required: Object.keys(outputs),
    };
    return [tokenOf(Class.name), resource] as const;
  });
  const functions = LOOKUPS.map(({ name, description, args, result }) => {
    const objectOf = (shape: Shape, more: typeof withDefault) => {
      const { fields, required } = shape as Shape & { type: "object" };
      return { type: "object", properties: types.properties(fields, capitalised(name), more), required };
    };
    const lookup = { description, inputs: objectOf(args, withDefault), outputs: objectOf(result, withSecrecy) };
    return [tokenOf(name), lookup] as const;
  });
  return {
    name: "talos-fleet",
    displayName: "Talos Fleet",
    version,
    description: "Talos Linux secrets, machine configs and clusters, with a preview that shows each changed field.",
    license: "Apache-2.0",
    resources: Object.fromEntries(resources),
    functions: Object.fromEntries(functions),
    types: types.all,
    language: {
      csharp: { respectSchemaVersion: true },
      go: {
        respectSchemaVersion: true,
        importBasePath: "example.com/pulumi-talos-fleet/sdk/go/talosfleet",
        generateResourceContainerTypes: true,
      },
      // Pulumi would otherwise name it after the owner in a git URL.
      python: { packageName: "pulumi_talos_fleet", respectSchemaVersion: true, pyproject: { enabled: true } },
    },
  };
}
