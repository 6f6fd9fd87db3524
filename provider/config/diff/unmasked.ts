// A stored view may hold in clear a credential that a fresh view masks. Without the cluster's key nobody can tell
// whether the two are equal, so the credential is masked, and is taken to be the one that stands in its place.
import { createHash } from "node:crypto";
import type { Config } from "../document";
import { mask, masksIn, withoutTags } from "../redact/mask";
import type { Place } from "../redact/place";
import { mapScalars, replaceCredentials } from "../redact/remask";
import { canonicalText } from "../redact/view-text";

/** The two views' configs, with no credential in clear. */
export function withoutClearCredentials(before: Config, after: Config): [Config, Config] {
  const unkeyed = new Set<string>();
  const [from, to] = [before, after].map((config) =>
    replaceCredentials(config, (secret) => {
      const standIn = mask(createHash("sha256").update(canonicalText(secret)).digest("hex").slice(0, 12));
      unkeyed.add(standIn);
      return standIn;
    }),
  ) as [Config, Config];
  if (unkeyed.size === 0) return [before, after];
  const isUnkeyed = (line: string) => masksIn(line).some((each) => unkeyed.has(each));
  return [withTagsOf(to, from, isUnkeyed), withTagsOf(from, to, isUnkeyed)];
}

/** Each unkeyed line of `config` becomes the line of `other` that has the same place, text and position. */
function withTagsOf(other: Config, config: Config, isUnkeyed: (line: string) => boolean): Config {
  const keyOf = (line: string, place: Place) => `${place}\0${withoutTags(line)}`;
  const lines = new Map<string, string[]>();
  mapMaskedLines(other, (line, place) => {
    if (!lines.get(keyOf(line, place))?.push(line)) lines.set(keyOf(line, place), [line]);
    return line;
  });
  return mapMaskedLines(config, (line, place) => {
    const twin = lines.get(keyOf(line, place))?.shift();
    return twin !== undefined && isUnkeyed(line) && !isUnkeyed(twin) ? twin : line;
  });
}

function mapMaskedLines(config: Config, change: (line: string, place: Place) => string): Config {
  return config.map((document) =>
    mapScalars(document, (value, place) =>
      typeof value === "string"
        ? value.replace(/.+/g, (line) => (masksIn(line).length > 0 ? change(line, place) : line))
        : value,
    ),
  );
}
