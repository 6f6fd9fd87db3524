// The base of every dynamic resource. Rendering and masking happen here in the program, where each value's secrecy
// is known: on the way into a provider, secrets lose their marking.
import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { Secrecy } from "../../provider/config/redact";
import { messageOf } from "../../provider/core/problem";
import type { Kind } from "../../provider/resources";
import type { Run } from "../../provider/resources/lifecycle";
import { quiet, resolve } from "../inputs/resolve";
import { conceal } from "./conceal";
import { currentHost } from "./host";
import { refuseInertOptions } from "./options";

/** A kind's properties, which Pulumi must know before their values. */
export interface Layout<Inputs> {
  readonly kind: Kind;
  /**
   * The inputs that may hold a secret, and whether they always do. Any other input travels inside `run`, since
   * each property costs Pulumi's SDK several stack traces.
   */
  readonly inputs: { readonly [Key in keyof Inputs]?: "plain" | "secret" };
  /** Those that the program reads, and those that must be stored as secrets. An `unread` one is only the latter. */
  readonly outputs?: Readonly<Record<string, "plain" | "secret" | "unread">>;
  /** The names of the public class's arguments. */
  readonly arguments?: readonly string[];
  /** Those of them that are inputs as they are, so that `ignoreChanges` works on them. */
  readonly ignorable?: readonly string[];
  /** Whether the program never prints its plan. */
  readonly isQuiet?: boolean;
}

export interface Prepared<Inputs, Transient = undefined> {
  readonly inputs: Inputs;
  /** What the provider needs for this run, and the state must not hold. */
  readonly transient: Transient;
  /** A plain input in which this finds a secret is stored as a secret. */
  readonly secrecy?: Secrecy;
  readonly dependsOn?: readonly pulumi.Resource[];
}

export const typeOf = (kind: Kind) => currentHost().typeOf(kind);

type Outcome = Partial<Prepared<object, unknown>> & { readonly problem?: string };

export class TalosResource extends pulumi.CustomResource {
  /**
   * If `preparing` rejects, the resource fails its check with that message, which must hold no secret.
   * @internal
   */
  constructor(
    layout: Layout<object>,
    name: string,
    preparing: Promise<Prepared<object, unknown>>,
    opts?: pulumi.CustomResourceOptions,
  ) {
    const outcome: Promise<Outcome> = preparing
      .then((prepared) => (refuseInertOptions(opts, layout.arguments ?? [], layout.ignorable), prepared))
      .catch((error: unknown) => ({ problem: messageOf(error) }));
    const properties = currentHost().propertiesOf(layout.kind);
    if (pulumi.runtime.isDryRun() && !layout.isQuiet) properties.plan = properties.__forecast = undefined;
    const outputs = Object.entries(layout.outputs ?? {});
    for (const [key, marking] of outputs) if (marking !== "unread") properties[key] = undefined;
    for (const [key, marking] of Object.entries(layout.inputs)) {
      properties[key] = outcome.then(({ inputs = {}, secrecy }) => {
        const value = (inputs as Record<string, unknown>)[key];
        return marking === "secret" && value !== undefined ? pulumi.secret(value) : conceal(value, secrecy);
      });
    }
    properties.run = outcome.then(async ({ problem, transient, inputs = {} }) => {
      const others = Object.fromEntries(Object.entries(inputs).filter(([key]) => !(key in layout.inputs)));
      const key = await keyOf(layout.kind, name, opts?.parent);
      const run: Run<unknown> = {
        pid: process.pid,
        key,
        preview: pulumi.runtime.isDryRun(),
        problem,
        transient,
        inputs: others,
      };
      return pulumi.secret(JSON.stringify(run));
    });
    const additionalSecretOutputs = outputs.filter(([, marking]) => marking !== "plain").map(([key]) => key);
    const dependsOn = outcome.then(({ dependsOn = [] }) => [...new Set(dependsOn)]);
    // The program prints what these two say, and far more briefly than `preview --diff` would.
    const hideDiffs = ["view", "plan"];
    // Ignoring `run` would hide the refusal of that very option.
    const ignoreChanges = opts?.ignoreChanges?.filter((path) => !/^(\*|run)$/.test(path));
    const merged = pulumi.mergeOptions({ ...opts, ignoreChanges }, { additionalSecretOutputs, hideDiffs });
    // Merging makes an Output of the list, and Pulumi then searches each resource's whole Cluster for unknown values.
    const options = merged.dependsOn ? pulumi.mergeOptions(merged, { dependsOn }) : { ...merged, dependsOn };
    super(typeOf(layout.kind), name, properties, options);
    // The engine reports the problem. Under Pulumi's mocks, each Output would reject with it by itself.
    void outcome.then(({ problem }) => {
      if (problem !== undefined)
        for (const field of Object.values(this)) if (pulumi.Output.isInstance(field)) quiet(field);
    });
  }
}

/** The same in every run, and another for each resource of a stack. */
async function keyOf(kind: Kind, name: string, parent: pulumi.Resource | undefined): Promise<string> {
  const { value: urn = "" } = await resolve<string | undefined>(parent?.urn);
  return createHash("sha256")
    .update(JSON.stringify([urn.split("::").slice(2), kind, name]))
    .digest("hex")
    .slice(0, 16);
}

/** One of the resource's properties, once the engine has answered. A preview may give `UNKNOWN`. */
export async function propertyOf<T>(resource: TalosResource, key: string): Promise<T | undefined> {
  return (await resolve<T | undefined>((resource as unknown as Record<string, unknown>)[key])).value;
}

/** Resolves once the engine has finished with the resource. */
export async function registered(resource: pulumi.Resource): Promise<void> {
  await resolve(resource.urn);
}
