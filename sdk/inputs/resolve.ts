// The one place that touches the internals of Pulumi's SDK.
// `apply` never runs on an unknown value and hides which part of an
// object is secret, so a first preview and the masking both need the fields that Pulumi's types leave out.
import * as pulumi from "@pulumi/pulumi";
import { ConstructRequest } from "@pulumi/pulumi/proto/provider_pb";
import { setOwn } from "../../provider/core/value";
import type { Path } from "../../provider/core/problem";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";

interface OutputInternals {
  readonly isKnown: Promise<boolean>;
  readonly isSecret: Promise<boolean>;
  promise(withUnknowns: boolean): Promise<unknown>;
  allResources(): Promise<Set<pulumi.Resource>>;
}

// Pulumi's SDK logs each reply of the engine at debug level with its secrets in clear, and `up --json` and `--debug`
// print those lines. It has no switch for that, so a line that holds a secret is cut off before its values.
const { debug } = pulumi.log;
Reflect.set(pulumi.log, "debug", (...[message, ...rest]: Parameters<typeof debug>) => {
  const hasSecret = String(message).includes(pulumi.runtime.specialSecretSig);
  return debug(hasSecret ? String(message).replace(/\b(resp: |obj=)[^]*/, "$1[secret]") : message, ...rest);
});

export interface Resolved<T> {
  /** Plain data, with `UNKNOWN` for each value that the preview lacks. */
  readonly value: T;
  /** The parts that were Pulumi secrets. */
  readonly secrets: readonly { readonly path: Path; readonly value: unknown }[];
  readonly dependencies: readonly { readonly path: Path; readonly resource: pulumi.Resource }[];
}

/** Waits for every Output and promise in `input`, each by itself. Parts that hold none are kept as they are. */
export async function resolve<T>(input: unknown): Promise<Resolved<T>> {
  const secrets: { path: Path; value: unknown }[] = [];
  const dependencies: { path: Path; resource: pulumi.Resource }[] = [];

  async function unwrap(output: OutputInternals, path: Path, ancestors: readonly object[]): Promise<unknown> {
    const [known, secret, inner, resources] = await Promise.all([
      output.isKnown,
      output.isSecret,
      output.promise(true),
      output.allResources(),
    ]);
    const value = known || pulumi.containsUnknowns(inner) ? await walk(inner, path, ancestors) : UNKNOWN;
    for (const resource of resources) dependencies.push({ path, resource });
    if (secret) secrets.push({ path, value });
    return value;
  }

  function walk(value: unknown, path: Path, ancestors: readonly object[]): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (pulumi.Output.isInstance(value)) return unwrap(value as unknown as OutputInternals, path, ancestors);
    if (value instanceof Promise) return value.then((inner) => walk(inner, path, ancestors));
    if (pulumi.isUnknown(value)) return UNKNOWN;
    // The config engine refuses a cycle, and names its place.
    if (!isPlain(value) || ancestors.includes(value)) return value;

    const inside = [...ancestors, value];
    const entries = Array.isArray(value) ? [...(value as unknown[]).entries()] : Object.entries(value);
    const children = entries.map(([key, child]) => walk(child, [...path, key], inside));
    if (children.every((child, index) => Object.is(child, entries[index]![1]))) return value;
    return Promise.all(children).then((values) => {
      if (Array.isArray(value)) return values;
      const copy = {};
      entries.forEach(([key], index) => setOwn(copy, String(key), values[index]));
      return copy;
    });
  }

  const value = (await walk(input, [], [])) as T;
  // Outputs settle in any order, and what is stored must not depend on it.
  secrets.sort((a, b) => (String(a.path) < String(b.path) ? -1 : 1));
  return { value, secrets, dependencies };
}

/** What a resource hands down to its children, from its own options, its parents' and the stack's. */
export function inheritedFrom(resource: pulumi.Resource) {
  const { __protect, __transformations = [] } = resource as {
    __protect?: boolean;
    __transformations?: pulumi.ResourceTransformation[];
  };
  return { protect: __protect, transformations: __transformations };
}

/** A stand-in for a resource that another process has declared. */
export function resourceAt(urn: string): pulumi.Resource {
  const { DependencyResource } = pulumi as unknown as { DependencyResource: new (urn: string) => pulumi.Resource };
  return new DependencyResource(urn);
}

/** Resolves once the engine has answered all that the program has sent it so far. */
export function engineHasAnswered(): Promise<void> {
  return (pulumi.runtime as unknown as { waitForRPCs(): Promise<void> }).waitForRPCs();
}

/**
 * Pulumi's SDK searches each argument of a plugin's component for an Output if the engine lists dependencies for it,
 * and throws at a `null` on the way. An argument that has Outputs carries its dependencies in them, and needs no list.
 */
export function allowNullBesideOutputs(): void {
  const listed = Reflect.get(ConstructRequest.prototype, "getInputdependenciesMap");
  ConstructRequest.prototype.getInputdependenciesMap = function (this: ConstructRequest) {
    const dependencies = listed.call(this);
    for (const [key, value] of Object.entries(this.getInputs()?.toJavaScript() ?? {})) {
      if (JSON.stringify(value).includes(pulumi.runtime.specialOutputValueSig)) dependencies.del(key);
    }
    return dependencies;
  };
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === Object.prototype || prototype === null;
}

type OutputConstructor = new <T>(
  resources: readonly pulumi.Resource[],
  value: Promise<T>,
  isKnown: Promise<boolean>,
  isSecret: Promise<boolean>,
  allResources: Promise<readonly pulumi.Resource[]>,
) => pulumi.Output<T>;

/** The way back: an Output that depends on `resource`, and is unknown if any part of the value is. */
export function outputOf<T>(
  resource: pulumi.Resource,
  compute: () => Promise<T>,
  { isSecret = false } = {},
): pulumi.Output<T> {
  const computing = resolve(resource.urn).then(compute);
  const value = computing.then((result) => (hasUnknown(result) ? (pulumi.unknown as T) : result));
  const Output = pulumi.Output as unknown as OutputConstructor;
  return quiet(
    new Output([resource], value, Promise.resolve(true), Promise.resolve(isSecret), Promise.resolve([resource])),
  );
}

/** As `outputOf`, for an object whose known fields stay known in a preview. `compute` says whether it is secret. */
export function objectOutputOf<T extends object>(
  resource: pulumi.Resource,
  compute: () => Promise<{ value: T; isSecret: boolean }>,
): pulumi.Output<T> {
  const computing = resolve(resource.urn).then(compute);
  const fields = computing.then(({ value }) =>
    Object.entries(value).map(([key, field]: [string, unknown]) => [key, hasUnknown(field) ? pulumi.unknown : field]),
  );
  const value = fields.then((entries) => Object.fromEntries(entries) as T);
  const isSecret = computing.then((result) => result.isSecret);
  const Output = pulumi.Output as unknown as OutputConstructor;
  return quiet(new Output([resource], value, Promise.resolve(true), isSecret, Promise.resolve([resource])));
}

/** One Output for a mapping of them, for the engine alone: it is secret if any is, and unknown only in their places. */
export function joinedOutputOf(outputs: object): pulumi.Output<unknown> {
  const resolving = resolve(outputs);
  const value = resolving.then((resolved) => resolved.value);
  const isSecret = resolving.then(({ secrets }) => secrets.length > 0);
  const resources = resolving.then(({ dependencies }) => dependencies.map(({ resource }) => resource));
  const Output = pulumi.Output as unknown as OutputConstructor;
  return quiet(new Output([], value, Promise.resolve(true), isSecret, resources));
}

/** The Output still rejects for whoever uses it, but it is no unhandled rejection if nobody does. */
export function quiet<T>(output: pulumi.Output<T>): pulumi.Output<T> {
  const internals = output as unknown as OutputInternals;
  void Promise.allSettled([internals.isKnown, internals.isSecret, internals.promise(true), internals.allResources()]);
  return output;
}
