import { memoize } from "../../core/memoize";
import { UNKNOWN } from "../../core/unknown";
import { type Needle, SHORTEST_NEEDLE, squeeze } from "./needles";
import type { Place } from "./place";
import { canonicalForms, decoded, encodings, partsOf } from "./spellings";

/** What gives a secret away. Filled once, and only read from then on. */
export class Marks {
  /** Masked wherever they occur. */
  readonly needles = new Set<Needle>();
  /** Leaves too common to search for, by `under`. */
  readonly leaves = new Set<string>();
  /** Map keys and document names that came from inside a secret, by `under`. */
  readonly keys = new Set<string>();
  /** Places that held a secret, each with the digests of the values there that need not be masked whole. */
  readonly places = new Map<Place, ReadonlySet<string>>();
  /** Secret texts in full. A message may quote them in ways that a config cannot hold them, such as line by line. */
  readonly quotable = new Set<string>();

  copy(): Marks {
    const copy = new Marks();
    for (const needle of this.needles) copy.needles.add(needle);
    for (const [place, known] of this.places) copy.places.set(place, known);
    for (const name of ["leaves", "keys", "quotable"] as const) this[name].forEach((item) => copy[name].add(item));
    return copy;
  }

  /** Marks a value in all its spellings. One that says little, such as `true` or `1`, counts only under `keys`. */
  addValue(text: string, keys: readonly string[] = []): void {
    if (text === "" || text === UNKNOWN) return;
    const { common, short, needles, quotable } = spellingsOf(text);
    for (const form of common) keys.forEach((key) => this.leaves.add(under(key, form)));
    for (const form of short) this.leaves.add(under(ANY_KEY, form));
    for (const needle of needles) this.needles.add(needle);
    for (const form of quotable) this.quotable.add(form);
  }
}

/** Every node of a cluster has the same bundle, and most have the same other secrets. */
const spellingsOf = memoize((text) => {
  const forms = canonicalForms(text);
  const isShort = (form: string) => squeeze(form).length < SHORTEST_NEEDLE;
  const telling = forms.filter((form) => !COMMON.test(form));
  const long = telling.filter((form) => !isShort(form)).flatMap((form) => [form, ...decoded(form)]);
  const spellings = long.flatMap((form) => [form, ...partsOf(form), ...encodings(form)]);
  return {
    common: forms.filter((form) => COMMON.test(form)),
    short: telling.filter(isShort),
    needles: new Set(spellings.filter((form) => !isShort(form)).map(squeeze)),
    quotable: [text, ...long.filter((form) => form.includes("\n"))],
  };
});

const COMMON = /^(-?\d{1,2}|true|false|yes|no|on|off|y|n)$/i;

export const ANY_KEY = "";

/** A text that counts only under this key. */
export const under = (key: string, text: string) => `${key}\0${text}`;

/** The entry of `marked` that covers `text` under `key`. */
export function entryFor(marked: ReadonlySet<string>, key: string, text: string): string | undefined {
  return marked.size === 0 ? undefined : [under(key, text), under(ANY_KEY, text)].find((entry) => marked.has(entry));
}
