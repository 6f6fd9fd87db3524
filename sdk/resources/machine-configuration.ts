import * as pulumi from "@pulumi/pulumi";
import type { RenderOptions } from "../../provider/config/options";
import { type Given, prepare, resolveArguments } from "../declare/arguments";
import { type Configuration, CONFIGURATION, configure } from "../declare/configuration";
import { afterRegistration, printReport, warn } from "../declare/report";
import { TalosResource } from "../declare/resource";
import { outputOf } from "../inputs/resolve";
import type { InputsOf } from "../inputs/types";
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
}

interface Rendering {
  readonly result: Promise<{ configuration: Configuration; given: Given }>;
  applied: boolean;
}

/** Not a field: a resource that a program exports has all its fields printed and stored. */
const renderings = new WeakMap<object, Rendering>();

/** One machine's config, rendered and validated at preview time. It contacts nothing. */
export class MachineConfiguration extends TalosResource {
  /** The config as YAML, fit for a VM's user data. Secret. */
  readonly text: pulumi.Output<string>;

  constructor(name: string, args: MachineConfigurationArgs, opts?: pulumi.CustomResourceOptions) {
    const result = prepare(resolveArguments(args), (given) => ({
      given,
      configuration: configure(given.values as unknown as RenderOptions, given),
    }));
    const rendering: Rendering = { result, applied: false };
    const preparing = result.then(({ configuration: { view, digest }, given: { dependsOn, secrecy } }) => ({
      inputs: { view, digest },
      transient: { applied: rendering.applied },
      dependsOn,
      secrecy,
    }));
    super(CONFIGURATION, name, preparing, opts);
    renderings.set(this, rendering);
    this.text = pulumi.secret(outputOf(this, async () => (await result).configuration.text));
    printReport(this, name);
    afterRegistration(this, async () => {
      const { configuration, given } = await result;
      for (const warning of configuration.warnings) warn(this, String(given.secrecy.scrubProblem(warning)));
    });
  }
}

/**
 * The rendered config, for a ConfigApply. That then prints the changes, so that each node's show once.
 * @internal
 */
export function takeRendering(resource: unknown): Rendering["result"] | undefined {
  const rendering = renderings.get(resource as object);
  if (rendering) rendering.applied = true;
  return rendering?.result;
}
