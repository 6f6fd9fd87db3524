import type * as pulumi from "@pulumi/pulumi";
import type { RenderOptions } from "../../provider/config/options";
import { roleOf } from "../../provider/config/render-worker";
import type { GuardedChange } from "../../provider/plan/allow-changes";
import { planOf } from "../../provider/plan/plan";
import { allowChangesField, readArguments } from "../../provider/resources/arguments";
import { type Given, prepare, resolveArguments, rotatingOf } from "../dynamic/arguments";
import { type Configuration, CONFIGURATION, configure } from "../dynamic/configuration";
import { afterRegistration, configurationPlanOf, printPlan, warn } from "../dynamic/report";
import { TalosResource } from "../dynamic/resource";
import { outputOf, resolve } from "../inputs/resolve";
import type { DeepInput, InputsOf } from "../inputs/types";
import type { PatchInput } from "../patches";
import type { SecretsInput } from "./cluster-secrets";

type PatchLists = "patches" | "controlPlanePatches" | "workerPatches";

export interface MachineConfigurationArgs extends InputsOf<Omit<RenderOptions, "secrets" | PatchLists>> {
  /** Required, unless `data` is given. */
  readonly secrets?: SecretsInput;
  /** Applied in order. Default: none. */
  readonly patches?: pulumi.Input<readonly PatchInput[]>;
  /** Applied after `patches`, to control planes only. Default: none. */
  readonly controlPlanePatches?: pulumi.Input<readonly PatchInput[]>;
  /** Applied after `patches`, to workers only. Default: none. */
  readonly workerPatches?: pulumi.Input<readonly PatchInput[]>;
  /** Changes that can break a running cluster, and that fail the preview unless they are named here. Default: none. */
  readonly allowChanges?: DeepInput<readonly GuardedChange[]>;
}

/** @internal */
export interface Rendering {
  readonly result: Promise<{ configuration: Configuration; given: Given; allowChanges: readonly GuardedChange[] }>;
  /** Known early where it can be, since it decides what waits for what. */
  readonly isControlPlane: Promise<boolean>;
  /** The `allowChanges` of each ConfigApply that takes this config. */
  readonly takers: unknown[];
}

/** Not a field: a resource that a program exports has all its fields printed and stored. */
const renderings = new WeakMap<object, Rendering>();

/** One machine's config, rendered and validated at preview time. It contacts nothing. */
export class MachineConfiguration extends TalosResource {
  /** The config as YAML, fit for a VM's user data. Secret. */
  readonly text: pulumi.Output<string>;
  /** A hash that changes when the config's values do. It is keyed by the cluster's secrets, so it is not secret. */
  readonly digest: pulumi.Output<string>;

  constructor(name: string, args: MachineConfigurationArgs, opts?: pulumi.CustomResourceOptions) {
    const result = prepare(resolveArguments(args), (given) => {
      const { allowChanges, ...options } = given.values;
      const own = readArguments<{ allowChanges: GuardedChange[] }>(
        { allowChanges },
        { fields: { allowChanges: allowChangesField }, required: [] },
      );
      return { ...own, given, configuration: configure(options as unknown as RenderOptions, given) };
    });
    const takers: unknown[] = [];
    const preparing = result.then(async ({ configuration: { view, digest, config }, given, allowChanges }) => {
      const { dependsOn, secrecy, secretsAreNew } = given;
      const theirs = (await resolve<unknown[]>(takers)).value;
      const transient = {
        secrecy: takers.length > 0 ? undefined : secrecy.toStored(config),
        allowChanges: [allowChanges, ...theirs].flat().filter(Boolean),
        secretsAreNew,
        rotating: rotatingOf(given, false),
      };
      return { inputs: { view, digest }, transient, dependsOn, secrecy };
    });
    super(CONFIGURATION, name, preparing, opts);
    const isControlPlane =
      typeof args?.machineType === "string"
        ? Promise.resolve(args.machineType !== "worker")
        : result.then(
            ({ configuration }) => roleOf(configuration.config) === "controlplane",
            () => false,
          );
    renderings.set(this, { result, isControlPlane, takers });
    this.text = outputOf(this, async () => (await result).configuration.text, { isSecret: true });
    this.digest = outputOf(this, async () => (await result).configuration.digest);
    printPlan(this, async () =>
      takers.length > 0 ? planOf() : configurationPlanOf(this, (await result).configuration.view),
    );
    afterRegistration(this, async () => {
      const { configuration, given } = await result;
      for (const warning of configuration.warnings) warn(this, String(given.secrecy.scrubProblem(warning)));
    });
  }
}

/** @internal */
export const renderingOf = (resource: unknown): Rendering | undefined => renderings.get(resource as object);

/**
 * The rendered config, for a ConfigApply. That then prints the changes, so that each node's show once.
 * @internal
 */
export function takeRendering(resource: unknown, allowChanges: unknown): Rendering | undefined {
  const rendering = renderingOf(resource);
  rendering?.takers.push(allowChanges);
  return rendering;
}
