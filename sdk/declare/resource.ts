// The base of every dynamic resource. Rendering and masking happen here in the program, where each value's secrecy
// is known: on the way into a provider, secrets lose their marking.
import * as pulumi from "@pulumi/pulumi";
import type { Secrecy } from "../../provider/config/redact";
import { messageOf } from "../../provider/core/problem";
import type { Kind } from "../../provider/lifecycle";
import type { Report, Run } from "../../provider/lifecycle/lifecycle";
import { resolve } from "../inputs/resolve";

/** A kind's properties, which Pulumi must know before their values. */
export interface Shape<Inputs> {
  readonly kind: Kind;
  /**
   * The inputs that may hold a secret, and whether they always do. Any other input travels inside `run`, since
   * each property costs Pulumi's SDK several stack traces.
   */
  readonly inputs: { readonly [Key in keyof Inputs]?: "plain" | "secret" };
  /** Those that the program reads, and those that must be stored as secrets. An `unread` one is only the latter. */
  readonly outputs?: Readonly<Record<string, "plain" | "secret" | "unread">>;
}

export interface Prepared<Inputs, Transient = undefined> {
  readonly inputs: Inputs;
  /** What the provider needs for this run, and the state must not hold. */
  readonly transient: Transient;
  /** A plain input in which this finds a secret is stored as a secret. */
  readonly secrecy?: Secrecy;
  readonly dependsOn?: readonly pulumi.Resource[];
}

/** In state, and run from there by refresh and destroy: never change it. It also finds the package from inside itself. */
const stub = (kind: Kind) =>
  `exports.handler = () => require("module").createRequire(process.cwd() + "/")("pulumi-talos-fleet/provider").provider("${kind}");`;

type Outcome = Partial<Prepared<object, unknown>> & { readonly problem?: string };

/** Not a field: a resource that a program exports has all its fields printed and stored. */
const outcomes = new WeakMap<object, Promise<Outcome>>();

export class TalosResource extends pulumi.CustomResource {
  /**
   * If `preparing` rejects, the resource fails its check with that message, which must hold no secret.
   * @internal
   */
  constructor(
    shape: Shape<object>,
    name: string,
    preparing: Promise<Prepared<object, unknown>>,
    opts?: pulumi.CustomResourceOptions,
  ) {
    const outcome: Promise<Outcome> = preparing.catch((error: unknown) => ({ problem: messageOf(error) }));
    const properties: Record<string, unknown> = { __provider: stub(shape.kind), report: undefined };
    const outputs = Object.entries(shape.outputs ?? {});
    for (const [key, marking] of outputs) if (marking !== "unread") properties[key] = undefined;
    for (const [key, marking] of Object.entries(shape.inputs)) {
      properties[key] = outcome.then(({ inputs = {}, secrecy }) => {
        const value = (inputs as Record<string, unknown>)[key];
        return marking === "secret" && value !== undefined ? pulumi.secret(value) : conceal(value, secrecy);
      });
    }
    properties.run = outcome.then(({ problem, transient, inputs = {} }) => {
      const others = Object.fromEntries(Object.entries(inputs).filter(([key]) => !(key in shape.inputs)));
      const run: Run<unknown> = { preview: pulumi.runtime.isDryRun(), problem, transient, inputs: others };
      return pulumi.secret(JSON.stringify(run));
    });
    const additionalSecretOutputs = outputs.filter(([, marking]) => marking !== "plain").map(([key]) => key);
    const dependsOn = outcome.then(({ dependsOn = [] }) => [...new Set(dependsOn)]);
    super(
      `pulumi-nodejs:dynamic/talos:${shape.kind}`,
      name,
      properties,
      pulumi.mergeOptions(opts, { additionalSecretOutputs, dependsOn }),
    );
    outcomes.set(this, outcome);
  }
}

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

/** One of the resource's properties, once the engine has answered. A preview may give `UNKNOWN`. */
export async function propertyOf<T>(resource: TalosResource, key: string): Promise<T | undefined> {
  return (await resolve<T | undefined>((resource as unknown as Record<string, unknown>)[key])).value;
}

/** What `check` reported. Only a preview has reports, and only for resources that change. */
export async function reportOf(resource: TalosResource): Promise<Report> {
  const json = pulumi.runtime.isDryRun() ? await propertyOf<string>(resource, "report") : undefined;
  if (!json?.startsWith("{")) return {};
  // The old view shows in clear a value that has since become a secret.
  const secrecy = (await outcomes.get(resource))?.secrecy;
  return JSON.parse(json, (_key, value: unknown) =>
    secrecy && typeof value === "string" ? secrecy.scrub(value) : value,
  ) as Report;
}
