import { V1ALPHA1 } from "../config/document";
import { typeAt, type Type } from "../config/model";
import { kernelArgumentsShape } from "../config/recipes/kernel-arguments";
import { anything, either, flag, listOf, mapOf, text, type Shape } from "../core/shape";
import { KERNEL_ARGUMENTS, KEYED_LISTS, placeOf } from "./keyed";

/** A layer's `machine` or `cluster`: the model's section, in which keyed lists may be maps. */
export function sectionShape(name: "machine" | "cluster"): Shape {
  return shapeOf(typeAt(V1ALPHA1, [name])!, name);
}

/**
 * The keys and the scalars' types. The rest of what the model knows is checked when a config is rendered. Without a
 * `place`, lists are only lists.
 */
export function shapeOf(type: Type, place?: string): Shape {
  switch (type.kind) {
    case "struct": {
      const below = (key: string) => (place === undefined ? undefined : placeOf(place, key));
      const fields = [...type.fields].map(([key, field]): [string, Shape] => [key, shapeOf(field, below(key))]);
      return { type: "object", fields: Object.fromEntries(fields), isModelled: true };
    }
    case "list": {
      if (place === KERNEL_ARGUMENTS) return kernelArgumentsShape;
      const item = shapeOf(type.item, place);
      return place && KEYED_LISTS.has(place) ? either(listOf(item), mapOf({ ...item, whenEmpty: {} })) : listOf(item);
    }
    case "map":
      return mapOf(shapeOf(type.item));
    case "any":
      return anything;
    case "argument":
      return either(text, listOf(text));
    case "bool":
      return flag;
    case "int":
    case "fileMode":
      return { type: "integer" };
    default:
      return text;
  }
}
