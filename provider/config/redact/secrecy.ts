import type { Config, Document } from "../document";
import type { Value } from "../../core/value";
import { ConfigError, type Path, Problem } from "../../core/problem";
import { Credentials, credentialsUnder, quotedCredentialSpans } from "./credentials";
import { marksOfInputs, type SecretInput } from "./inputs";
import { Marks } from "./marks";
import { SECRET } from "./mask";
import { maskDocument, type MaskListener, withTalosSecrets } from "./masker";
import { digest, findNeedles, type Needle, replaceSpans, SHORTEST_NEEDLE, squeeze, storable } from "./needles";
import type { Place } from "./place";
import { canonicalText } from "./view-text";

/** Part of the stored format. */
interface Stored {
  readonly needles: readonly Needle[];
  readonly keys: readonly string[];
  readonly places: readonly (readonly [Place, ...string[]])[];
}

/** Of a text of several lines, a shorter line is punctuation or a keyword. */
const SHORTEST_LINE = 6;

/** Knows the secrets by their values, so it finds them wherever a patch, a recipe or a translation has put them. */
export class Secrecy {
  private quotes?: { needles: Set<Needle>; short: Set<string> };

  private constructor(private readonly marks: Marks) {}

  /** From the parts of a program's input that are secret. */
  static of(inputs: readonly SecretInput[] = []): Secrecy {
    return new Secrecy(marksOfInputs(inputs));
  }

  /** Knows the credentials in these values of a config, for a message about them. */
  static ofValues(values: readonly { document: Document; path: Path }[]): Secrecy {
    const marks = new Marks();
    for (const { document, path } of values) for (const text of credentialsUnder(document, path)) marks.addValue(text);
    return new Secrecy(marks);
  }

  static fromStored(text: string): Secrecy {
    const { needles, keys, places } = JSON.parse(text) as Stored;
    const marks = new Marks();
    for (const needle of needles) marks.needles.add(needle);
    for (const key of keys) marks.keys.add(key);
    for (const [place, ...known] of places) marks.places.set(place, new Set(known));
    return new Secrecy(marks);
  }

  /**
   * What it takes to mask a node's config without the program. It gives `config` the same view as this does, and
   * also masks any other value that turns up where `config` has a secret. It holds short secrets: store it encrypted.
   */
  toStored(config: Config): string {
    const [needles, keys, secretPlaces] = [new Set<Needle>(), new Set<string>(), new Set<Place>()];
    const visible: [Place, Value][] = [];
    this.walk(config, {
      replace: () => SECRET,
      foundNeedle: (needle) => needles.add(needle),
      foundKey: (entry) => keys.add(entry),
      seen(value, place, hidden) {
        if (hidden !== "none") secretPlaces.add(place);
        if (hidden !== "all") visible.push([place, value]);
      },
    });
    const places = new Map([...this.marks.places].map(([place, known]) => [place, new Set(known)]));
    for (const place of secretPlaces) places.set(place, places.get(place) ?? new Set());
    for (const [place, value] of visible) places.get(place)?.add(digest(canonicalText(value)));
    const stored: Stored = {
      needles: [...needles].map(storable),
      keys: [...keys],
      places: [...places].map(([place, known]) => [place, ...known]),
    };
    return JSON.stringify(stored);
  }

  /** Also knows all that a view of `config` masks, in full. For scrubbing what a node says about that config. */
  including(config: Config): Secrecy {
    const marks = withTalosSecrets(this.marks, config);
    const learn = (secret: Value): void => {
      if (typeof secret !== "object") marks.addValue(String(secret));
      else Object.values(secret ?? {}).forEach(learn);
    };
    // A Secret's data may be ordinary words, which are to stay readable in other fields.
    this.walk(config, { replace: (secret) => (learn(secret), SECRET) }, new Credentials([]));
    const credentials = new Credentials(config);
    this.walk(config, { replace: () => SECRET, foundCredential: (entry) => marks.leaves.add(entry) }, credentials);
    for (const needle of credentials.repeatable) marks.needles.add(needle);
    for (const text of credentials.texts) if (text.length >= SHORTEST_LINE) marks.quotable.add(text);
    return new Secrecy(marks);
  }

  /** Also knows these texts, which give a secret away although they do not hold it. */
  alsoHiding(texts: readonly string[]): Secrecy {
    if (texts.length === 0) return this;
    const marks = this.marks.copy();
    for (const text of texts) marks.addValue(text);
    return new Secrecy(marks);
  }

  /** A message, a warning or an error without the secrets that it quotes. */
  scrub(text: string): string {
    const { needles, short } = (this.quotes ??= quotesOf(this.marks));
    const known = quotedCredentialSpans(text);
    const scrubbed = replaceSpans(text, findNeedles(text, needles, { known }), () => SECRET);
    return scrubbed.replace(/(?<=")[^"]{1,5}(?=")/g, (quoted) => (short.has(quoted) ? SECRET : quoted));
  }

  scrubProblem({ message, fix, document, path, source }: Problem): Problem {
    return new Problem({
      message: this.scrub(message),
      fix: fix && this.scrub(fix),
      document: document && this.scrub(document),
      path: path && this.scrub(path),
      source: source && { ...source, name: this.scrub(source.name) },
    });
  }

  /** An error that is safe to show. It has no `cause`, which would print the original. */
  scrubError(error: unknown): Error {
    if (error instanceof ConfigError) return new ConfigError(error.problems.map((each) => this.scrubProblem(each)));
    return new Error(this.scrub(error instanceof Error ? error.message : String(error)));
  }

  /** @internal */
  walk(config: Config, listener: MaskListener, credentials = new Credentials(config)): Config {
    const marks = withTalosSecrets(this.marks, config);
    return config.map((document) => maskDocument(document, marks, credentials, listener));
  }
}

/** A message may quote one line of a text, and quotation marks make even the shortest value stand out. */
function quotesOf(marks: Marks): { needles: Set<Needle>; short: Set<string> } {
  const [needles, short] = [new Set(marks.needles), new Set<string>()];
  for (const text of marks.quotable) {
    if (squeeze(text).length < SHORTEST_NEEDLE || /^(true|false|yes|off)$/i.test(text)) short.add(text);
    else needles.add(squeeze(text));
    for (const line of text.split("\n").map(squeeze)) if (line.length >= SHORTEST_LINE) needles.add(line);
  }
  return { needles, short };
}
