// The engine takes the marks off secrets and puts them back only for a dynamic provider. A plugin does so itself.
import * as pulumi from "@pulumi/pulumi";
import type { Path } from "../../provider/core/problem";
import type { Properties } from "../../provider/resources/serve";

const { isRpcSecret, specialSecretSig, specialSigKey } = pulumi.runtime;

export function reveal(properties: Properties): Properties {
  const plain = (_key: string, value: Properties) => (isRpcSecret(value) ? value.value : value);
  return JSON.parse(JSON.stringify(properties), plain) as Properties;
}

export function secretsIn(value: unknown, path: Path = []): { path: Path; value: unknown }[] {
  if (typeof value !== "object" || value === null) return [];
  if (isRpcSecret(value)) return [{ path, value: reveal({ value }).value }];
  return Object.entries(value).flatMap(([key, child]) => secretsIn(child, [...path, key]));
}

/** Marks as secret each property for which `isSecret` holds. */
export function concealWhere(properties: Properties, isSecret: (key: string) => boolean): Properties {
  const entries = Object.entries(properties).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isSecret(key) ? { [specialSigKey]: specialSecretSig, value } : value]),
  );
}

/** Marks as secret each property that held a secret in one of `sources`. */
export function concealLike(properties: Properties | undefined, ...sources: Properties[]): Properties | undefined {
  return properties && concealWhere(properties, (key) => sources.some((source) => secretsIn(source[key]).length > 0));
}
