// A look-up is a function that reads and keeps no state. Pulumi calls these "functions", and Terraform "data sources".
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { Secrecy } from "../../provider/config/redact";
import { ConfigError, formatPath, type ProblemFields } from "../../provider/core/problem";
import { conform, type Reader, type Shape } from "../../provider/core/shape";
import { hasUnknown } from "../../provider/core/unknown";
import { resolve } from "../inputs/resolve";

export interface Lookup<Args, Result> {
  /** Such as `getExtensions`. */
  readonly name: string;
  readonly description: string;
  readonly args: Shape;
  readonly result: Shape;
  /** It contacts nothing, so it runs under Pulumi's mocks too. */
  readonly isOffline?: true;
  /** The arguments fit their shape, and have their defaults. */
  run(args: Args): Result | Promise<Result>;
}

export interface LookupOutputOptions {
  /**
   * The look-up waits for these. In a preview its result is unknown if one of them does not exist yet. To wait for a
   * component, give one of its outputs, such as a Cluster's `kubeconfig`. Default: none.
   */
  readonly dependsOn?: readonly (pulumi.CustomResource | pulumi.Output<unknown>)[];
}

/** The promise form. Under Pulumi's mocks, their `call` answers for the token `talos-fleet:index:NAME`. */
export async function look<Args, Result>(lookup: Lookup<Args, Result>, given: unknown): Promise<Result> {
  const { value, secrets, dependencies } = await resolve(given);
  if (secrets.length > 0 || dependencies.length > 0 || hasUnknown(value)) {
    throw new ConfigError([{ message: `${lookup.name} takes plain values`, fix: `call ${lookup.name}Output` }]);
  }
  return run(lookup, value);
}

/** The Output form. Its result is unknown while an argument is, and secret if an argument is. */
export function lookOutput<Args, Result>(
  lookup: Lookup<Args, Result>,
  given: unknown,
  { dependsOn = [] }: LookupOutputOptions = {},
): pulumi.Output<Result> {
  return pulumi.all([given, dependsOn.map(whenDone)]).apply(async () => {
    const { value, secrets } = await resolve(given);
    return run(lookup, value).catch((error: unknown) => Promise.reject(Secrecy.of(secrets).scrubError(error)));
  });
}

/** Known once the dependency is, and never secret. */
function whenDone(dependency: pulumi.CustomResource | pulumi.Output<unknown>): pulumi.Output<unknown> {
  if (pulumi.Output.isInstance(dependency)) return pulumi.unsecret(dependency.apply(() => true));
  if (pulumi.CustomResource.isInstance(dependency)) return dependency.id;
  const fix = "to wait for a component, give one of its outputs, such as a Cluster's kubeconfig";
  throw new ConfigError([{ path: "dependsOn", message: "takes custom resources and Outputs", fix }]);
}

async function run<Args, Result>(lookup: Lookup<Args, Result>, given: unknown): Promise<Result> {
  const problems: ProblemFields[] = [];
  const report: Reader["report"] = (path, message, fix) =>
    problems.push({ source: { name: lookup.name }, path: formatPath(path), message, fix });
  const args = conform(given ?? {}, lookup.args, [], { report, exact: true });
  if (problems.length > 0) throw new ConfigError(problems);
  if (lookup.isOffline || !(pulumi.runtime.getMonitor() instanceof MockMonitor)) return lookup.run(args as Args);
  return pulumi.runtime.invoke(`talos-fleet:index:${lookup.name}`, args as pulumi.Inputs) as Promise<Result>;
}
