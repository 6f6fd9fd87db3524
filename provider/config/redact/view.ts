import { createHmac } from "node:crypto";
import type { Config } from "../document";
import type { SecretsBundle } from "../secrets";
import { hasUnknown, isUnknown, UNKNOWN } from "../unknown";
import { mask } from "./mask";
import { Secrecy } from "./secrecy";
import { canonicalText, writeView } from "./view-text";

export interface ViewOptions {
  /** Default: only what Talos redacts is secret. */
  readonly secrecy?: Secrecy;
  /** Keys the tags by which a changed secret shows, so that they cannot be used to test guesses. May be unknown. */
  readonly hashKey: string;
}

/** The config without its secrets, as compact text that is safe to store and to show. Equal configs give equal text. */
export function viewOf(config: Config, { secrecy = Secrecy.of(), hashKey }: ViewOptions): string {
  const masked = secrecy.walk(config, {
    // With the place in the tag, equal secrets in different fields do not give each other away.
    replace(secret, place) {
      if (isUnknown(hashKey) || hasUnknown(secret)) return mask("?");
      return mask(hmac(hashKey, `${place}\0${canonicalText(secret)}`).slice(0, 12));
    },
  });
  return writeView(masked);
}

/** The cluster's key for `viewOf`. It is as secret as the bundle, but gives none of it away. */
export function hashKeyOf(bundle: SecretsBundle): string {
  if (hasUnknown(bundle)) return UNKNOWN;
  return hmac(bundle.certs.os.key, "talos-fleet view");
}

const hmac = (key: string, text: string) => createHmac("sha256", key).update(text).digest("hex");
