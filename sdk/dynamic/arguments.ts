// From a resource's arguments to plain values, with their secrets known.
import * as pulumi from "@pulumi/pulumi";
import { certificatesOf, everyCaOf, lineageOf } from "../../provider/config/authorities";
import { fromBase64 } from "../../provider/config/base64";
import type { Config } from "../../provider/config/document";
import { isMapping } from "../../provider/core/value";
import { memoize } from "../../provider/core/memoize";
import { ConfigError } from "../../provider/core/problem";
import { hashKeyOf, Secrecy } from "../../provider/config/redact";
import { type Rotatable, type SecretsBundle, unknownSecrets } from "../../provider/config/secrets";
import { hasUnknown, isUnknown, UNKNOWN } from "../../provider/core/unknown";
import { NEWEST_TALOS, tryParseVersion } from "../../provider/core/version";
import type { Access } from "../../provider/operations/access";
import { parseSecrets } from "../../provider/pki";
import { lineagesOf } from "../../provider/plan/rotation";
import type { Rotating } from "../../provider/plan/rotation-guard";
import type { Reach, Timeouts } from "../../provider/resources/reach";
import { resolve, type Resolved } from "../inputs/resolve";
import { secretsAmong } from "./conceal";

export interface Given extends Omit<Resolved<unknown>, "value"> {
  /** The arguments but for `secrets`. */
  readonly values: Readonly<Record<string, unknown>>;
  /** All unknown in a first preview. */
  readonly bundle?: SecretsBundle;
  /** The bundle is unknown because a ClusterSecrets is yet to generate it, so no machine trusts it. */
  readonly secretsAreNew: boolean;
  readonly secrecy: Secrecy;
  readonly dependsOn: readonly pulumi.Resource[];
}

/** The ClusterSecrets that adopt nothing. */
export const generators = new WeakSet<pulumi.Resource>();

/** For the preview of a rotation: by the resource that makes the new CAs, the bundle as JSON with those unknown. */
export const specimens = new WeakMap<pulumi.Resource, () => Promise<string | undefined>>();

const parseBundle = memoize((text) => parseSecrets(text));

/** `inherited` are secrets from elsewhere that may turn up in this resource's messages. */
export async function resolveArguments(args: unknown, inherited: Given["secrets"] = []): Promise<Given> {
  if (!isMapping(args) || pulumi.Output.isInstance(args)) {
    throw new ConfigError([{ message: "the arguments must be an object", fix: "put Outputs in its fields" }]);
  }
  const source: unknown = args.secrets;
  const text = pulumi.Resource.isInstance(source) ? (source as { text?: unknown }).text : source;
  const resolved = await resolve<Record<string, unknown>>({ ...args, secrets: text });
  const { secrets: bundleText, ...values } = resolved.value;
  const { dependencies } = resolved;
  const origins = isUnknown(bundleText) ? dependencies.filter(({ path }) => path[0] === "secrets") : [];
  const specimen = await origins.map(({ resource }) => specimens.get(resource)).find(Boolean)?.();
  const partial = specimen?.startsWith("{") ? (JSON.parse(specimen) as SecretsBundle) : undefined;
  const bundle = partial ?? (source === undefined ? undefined : bundleOf(bundleText, values.talosVersion));
  const secrets = [...inherited, ...resolved.secrets.filter(({ path }) => path[0] !== "secrets")];
  const secrecy = Secrecy.of(bundle ? [...secrets, { path: ["secrets"], value: bundle }] : secrets);
  const secretsAreNew = !partial && origins.some(({ resource }) => generators.has(resource));
  return {
    values,
    bundle,
    secretsAreNew,
    secrets,
    secrecy,
    dependencies,
    dependsOn: dependencies.map(({ resource }) => resource),
  };
}

function bundleOf(text: unknown, talosVersion: unknown): SecretsBundle {
  if (isUnknown(text)) return unknownSecrets(tryParseVersion(talosVersion) ?? NEWEST_TALOS);
  if (typeof text === "string") return parseBundle(text);
  const fix =
    text === undefined
      ? "under Pulumi's mocks, answer with mockTalosResource from pulumi-talos-fleet/testing"
      : undefined;
  throw new ConfigError([{ path: "secrets", message: "must be a ClusterSecrets, or the text of one", fix }]);
}

/** Builds on the arguments. No secret leaves in an error. */
export async function prepare<T>(given: Given | Promise<Given>, build: (given: Given) => T | Promise<T>): Promise<T> {
  const resolved = await given;
  try {
    return await build(resolved);
  } catch (error) {
    throw resolved.secrecy.scrubError(error);
  }
}

/** The same arguments, with more texts that are secret. */
export function alsoHiding(given: Given, texts: readonly string[]): Given {
  const secrets = [...given.secrets, ...texts.map((value) => ({ path: [], value }))];
  return { ...given, secrets, secrecy: given.secrecy.alsoHiding(texts) };
}

export function requireBundle({ bundle }: Given): SecretsBundle {
  if (bundle) return bundle;
  throw new ConfigError([{ path: "secrets", message: "is required", fix: "give the cluster's ClusterSecrets" }]);
}

/** For one run, so it may know all of the program's secrets. */
function accessFor(given: Given): Access {
  return storedAccessFor(
    given,
    [],
    given.secrets.map(({ value }) => value),
  );
}

/** For the state: it knows the secrets in `config`, and those among the texts in `others`. */
export function storedAccessFor(given: Given, config: Config, others: unknown): Access {
  const bundle = requireBundle(given);
  const kubernetesEndpoint = (given.values.kubernetesEndpoint ?? undefined) as string | undefined;
  const hidden = [...new Set(secretsAmong([others, kubernetesEndpoint], given.secrecy))];
  const secrecy = given.secrecy.toStored(config);
  const { issuing: ca, accepted } = lineageOf(bundle, "os");
  const otherCas = accepted.length > 0 ? accepted : undefined;
  return { ca, otherCas, hashKey: hashKeyOf(bundle), secrecy, hidden, kubernetesEndpoint };
}

/** The access for machines at any stage of a rotation. A CA that the preview does not know is on none of them. */
export function withEveryCa(access: Access, given: Given): Access {
  const [ca, ...otherCas] = everyCaOf(lineageOf(requireBundle(given), "os")).filter((each) => !hasUnknown(each));
  return ca ? { ...access, ca, otherCas: otherCas.length > 0 ? otherCas : undefined } : access;
}

/** What a config's guards must know of the secrets' rotations. `isStaged`: a Cluster runs the config's machine. */
export function rotatingOf({ bundle }: Given, isStaged: boolean): Rotating | undefined {
  if (!bundle?.rotation) return undefined;
  const all = Object.entries(lineagesOf(bundle)).map(
    ([which, each]) => [which, certificatesOf(everyCaOf(each))] as const,
  );
  const incoming = Object.values(lineagesOf(bundle)).flatMap((each) => each.incoming?.crt ?? []);
  return { certificates: Object.fromEntries(all), incoming, isStaged };
}

/** The certificates that a client must trust, in PEM. */
export function trustedPem(given: Given, which: Rotatable): string {
  const { issuing, accepted } = lineageOf(requireBundle(given), which);
  return certificatesOf([issuing, ...accepted])
    .map(fromBase64)
    .join("");
}

/** For the input `access`. */
export function storedAccessText(given: Given, config: Config, others: unknown): string {
  const access = storedAccessFor(given, config, others);
  return hasUnknown(access) ? UNKNOWN : JSON.stringify(access);
}

export function reachOf(given: Given, timeouts: Timeouts, offlinePreview?: boolean): Reach {
  return { access: accessFor(given), timeouts, offlinePreview, secretsAreNew: given.secretsAreNew };
}
