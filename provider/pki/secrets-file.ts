import { parse, stringify } from "yaml";
import type { SecretsBundle } from "../config/secrets";

export function formatSecrets(bundle: SecretsBundle): string {
  return stringify(bundle, { indent: 4, lineWidth: 0 });
}

export function parseSecrets(text: string): SecretsBundle {
  return parse(text) as SecretsBundle;
}
