import { type Config, documentKind } from "../document";
import { isList, isMapping, type Value } from "../../core/value";
import { masksIn, SECRET } from "../redact/mask";
import { anyItem, child, type Place } from "../redact/place";

/** Whether the new text has a secret that the old one lacks, and so may have had in plain sight. */
export function gainsMask(before: string, after: string): boolean {
  const known = new Set(masksIn(before));
  return masksIn(after).some((mask) => !known.has(mask));
}

/**
 * A value that turns secret is still plain in the old view. In a list, or as a key or a name, that looks like one
 * thing removed and another added. So nothing that is removed is printed from a place that has a new secret.
 */
export class TurnedSecret {
  private readonly places = new Set<Place>();

  constructor(before: Config, after: Config) {
    const known = new Set<string>();
    forEachMask(before, (mask) => known.add(mask));
    forEachMask(after, (mask, place) => known.has(mask) || this.places.add(place));
  }

  /** Whether the map at this place has a new secret among its keys. */
  hidesKeysOf(place: Place): boolean {
    return this.places.has(keysOf(place));
  }

  conceal(value: Value, place: Place): Value {
    if (isList(value)) return value.map((item) => this.conceal(item, anyItem(place)));
    if (this.places.has(place) || this.hidesKeysOf(place)) return SECRET;
    if (!isMapping(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.conceal(item, child(place, key))]));
  }
}

const keysOf = (place: Place): Place => `${place} keys`;

function forEachMask(config: Config, visit: (mask: string, place: Place) => void): void {
  const walk = (value: Value, place: Place): void => {
    if (typeof value === "string") masksIn(value).forEach((mask) => visit(mask, place));
    else if (isList(value)) value.forEach((item) => walk(item, anyItem(place)));
    else if (isMapping(value)) {
      for (const [key, item] of Object.entries(value)) {
        walk(key, keysOf(place));
        walk(item, child(place, key));
      }
    }
  };
  for (const document of config) walk(document, documentKind(document));
}
