// Reads the Secret CLUSTER-talos that the bootstrap provider has written.
import { createHmac } from "node:crypto";
import { getOwn, isMapping, type Mapping, type Value, valueAt } from "../core/value";
import { parseBase64 } from "../config/model/formats";
import { ConfigError } from "../core/problem";
import { hasUnknown, UNKNOWN } from "../core/unknown";
import { decodeText, emitYaml, readYaml } from "../config/yaml";
import { formatSecrets, parseSecrets } from "../pki";

const OPTION = "existing";

/** The keys of the legacy layout, and the section of a bundle that each holds. */
const LEGACY = { certs: "certs", kubeSecrets: "secrets", trustdInfo: "trustdinfo" };

export interface Adopted {
  /** A checked `secrets.yaml`. The Secret's own `bundle` is kept byte for byte, so that adopting it changes nothing. */
  readonly text: string;
  /** It was in the legacy layout. */
  readonly isLegacy: boolean;
}

/** `existing` is the Secret, its `data` or `stringData`, or a `secrets.yaml`: as an object, as text or as bytes. */
export function adoptBundle(existing: unknown): Adopted {
  if (hasUnknown(existing)) return { text: UNKNOWN, isLegacy: false };
  const content = existing instanceof Uint8Array ? decodeText(existing, OPTION) : existing;
  const given = typeof content === "string" ? readYaml(content, OPTION)[0]?.data : content;
  const entries = entriesOf(given);
  const bundle = entryOf(entries, "bundle");
  if (bundle) {
    parseSecrets(bundle, `${OPTION}.bundle`);
    return { text: bundle, isLegacy: false };
  }
  if (Object.keys(LEGACY).some((key) => entryOf(entries, key))) return { text: fromLegacy(entries), isLegacy: true };
  if (typeof content === "string" && valueAt(given as Value, ["kind"]) !== "Secret") {
    return { text: formatSecrets(parseSecrets(content, OPTION)), isLegacy: false };
  }
  const message = `has neither the key bundle nor the keys ${Object.keys(LEGACY).join(", ")}`;
  throw new ConfigError([{ path: OPTION, message, fix: "give the Secret CLUSTER-talos, or its data" }]);
}

function entriesOf(given: unknown): Mapping {
  if (!isMapping(given)) return {};
  const parts = [given.data, given.stringData].filter(isMapping);
  return parts.length > 0 ? { ...parts[0], ...parts[1] } : given;
}

/** Each entry is a YAML mapping, so it has a colon unless it is in base64. */
function entryOf(entries: Mapping, key: string): string | undefined {
  const value = getOwn(entries, key);
  return typeof value === "string" ? (parseBase64(value.trim())?.toString() ?? value) : undefined;
}

function fromLegacy(entries: Mapping): string {
  const missing = Object.keys(LEGACY).filter((key) => !entryOf(entries, key));
  if (missing.length > 0) {
    throw new ConfigError(missing.map((key) => ({ path: `${OPTION}.${key}`, message: "is missing" })));
  }
  const bundle = Object.fromEntries(
    Object.entries(LEGACY).map(([key, section]) => [
      section,
      readYaml(entryOf(entries, key)!, `${OPTION}.${key}`)[0]?.data ?? null,
    ]),
  );
  // This layout has no identity for discovery. One that follows from the CA's key is the same in every run.
  const key = JSON.stringify(valueAt(bundle, ["certs", "os", "key"]) ?? "");
  const derive = (purpose: string) => createHmac("sha256", key).update(purpose).digest("base64");
  const text = emitYaml({ ...bundle, cluster: { id: derive("cluster id"), secret: derive("cluster secret") } });
  try {
    return formatSecrets(parseSecrets(text, OPTION));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // The lines are those of a text that the user has never seen.
    throw new ConfigError(error.problems.map((problem) => ({ ...problem, source: { name: OPTION } })));
  }
}
