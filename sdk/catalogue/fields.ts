// What the schema and the reference both need to know of a field.
import type { Fields, Shape } from "../../provider/core/shape";
import { schematicFields } from "../../provider/inventory/schematic-shape";
import { inventoryFields, layerFields, nodeShape, settingsFields } from "../../provider/inventory/shapes";
import { nodeAddress } from "../../provider/resources/arguments";
import { CLUSTER_FIELDS } from "../../provider/resources/cluster";

/** A field's effect, and its default in words. A description may end with its default, or with when it is required. */
export function wordsFor({ description = "", default: value, defaultNote }: Shape) {
  const ending = /^(.*?) ?(?:Default: (.*)|Required((?:,? (?:unless|without) .*)?))\.$/s.exec(description);
  const [, effect = description, note = defaultNote, condition] = ending ?? [];
  if (condition !== undefined) return { effect, default: `required${condition}`, isRequired: true };
  if (value === undefined) return { effect, default: note };
  const json = JSON.stringify(value);
  return { effect, default: ["[]", "{}"].includes(json) ? "none" : `\`${json}\`` };
}

/** For fields of which it matters whether they were given. A generated SDK gives each default that is a value. */
export function withDefaultsInWords(fields: Fields): Fields {
  const inWords = (shape: Shape): Shape => ({ ...shape, default: undefined, defaultNote: wordsFor(shape).default });
  return Object.fromEntries(Object.entries(fields).map(([key, shape]) => [key, inWords(shape)]));
}

/** A section of Talos's own config, which Talos's manual describes. */
export const isTalosSection = (shape: Shape) => shape === settingsFields.machine || shape === settingsFields.cluster;

/** Whether a field is a layer's, in a node or a pool too. */
export const isOfLayer = (key: string, shape: Shape) => (layerFields as Fields)[key] === shape;

function fieldsOf(shape: Shape): Fields | undefined {
  if (shape.type === "list") return fieldsOf(shape.item);
  if (shape.type === "map") return fieldsOf(shape.value);
  if (shape.type === "either") return shape.forms.map(fieldsOf).find(Boolean);
  return shape.type === "object" ? shape.fields : undefined;
}

const SHARED_TYPES = new Map([
  [fieldsOf(inventoryFields.base), "Layer"],
  [fieldsOf(nodeShape), "Node"],
  [fieldsOf(inventoryFields.pools), "Pool"],
  [fieldsOf(nodeAddress), "NodeAddress"],
  [fieldsOf(fieldsOf(layerFields.vip)!.deviceSelector!), "DeviceSelector"],
  [fieldsOf(CLUSTER_FIELDS.reset), "Reset"],
  [fieldsOf(CLUSTER_FIELDS.restoreFrom), "SnapshotFile"],
  [fieldsOf(CLUSTER_FIELDS.rotateCAs), "Rotation"],
  [schematicFields, "Schematic"],
  [fieldsOf(schematicFields.customization), "SchematicCustomization"],
  [fieldsOf(schematicFields.meta), "SchematicMeta"],
  [fieldsOf(schematicFields.overlay), "SchematicOverlay"],
  [fieldsOf(schematicFields.secureBoot), "SchematicSecureBoot"],
]);

/** The name of an object or an enum. `byPlace` is for one that only a single place has. */
export function typeNameOf(shape: Shape, byPlace: string): string {
  return (shape.type === "object" && SHARED_TYPES.get(shape.fields)) || byPlace;
}

export const capitalised = (name: string) => name.replace(/^./, (letter) => letter.toUpperCase());

/** What the type of the field `key` of the type `owner` is called after its place. */
export const placeOf = (owner: string, key: string, shape: Shape) =>
  `${isOfLayer(key, shape) ? "Layer" : owner}${capitalised(key)}`;

/** The same for an item of a list or a map. */
export const itemOf = (place: string) => place.replace(/(?<![su])s$/, "");
