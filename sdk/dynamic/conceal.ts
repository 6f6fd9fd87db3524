import * as pulumi from "@pulumi/pulumi";
import type { Secrecy } from "../../provider/config/redact";

/** The value, as a Pulumi secret if it holds one. */
export function conceal<T>(value: T, secrecy: Secrecy | undefined): T | pulumi.Output<T> {
  return secrecy && secretsAmong(value, secrecy).length > 0 ? (pulumi.secret(value) as pulumi.Output<T>) : value;
}

/** The texts, at any depth, that hold a secret. */
export function secretsAmong(value: unknown, secrecy: Secrecy): string[] {
  if (typeof value === "object" && value !== null)
    return Object.values(value).flatMap((child) => secretsAmong(child, secrecy));
  // The quotes make even the shortest secret count.
  return typeof value === "string" && secrecy.scrub(`"${value}"`) !== `"${value}"` ? [value] : [];
}
