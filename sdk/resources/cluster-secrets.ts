import * as pulumi from "@pulumi/pulumi";
import { hasUnknown, isUnknown, UNKNOWN } from "../../provider/core/unknown";
import { readArguments } from "../../provider/resources/arguments";
import { CLUSTER_SECRETS_ARGUMENTS, type ClusterSecretsInputs } from "../../provider/resources/cluster-secrets";
import { formatSecrets, parseSecrets } from "../../provider/pki";
import { generators, prepare, resolveArguments } from "../dynamic/arguments";
import { refuseReplacement } from "../dynamic/options";
import { type Layout, TalosResource } from "../dynamic/resource";
import { declareRotatedCAs, type RotateCAs, type RotateCAsArgs } from "./rotated-cas";

export interface ClusterSecretsArgs {
  /** The contract that the bundle is first made for. It decides some key types. A later change has no effect. */
  readonly talosVersion: pulumi.Input<string>;
  /**
   * A cluster's `secrets.yaml`, a control plane's config, or the machine secrets of Terraform or pulumi-talos,
   * to adopt in place of new secrets. It may be left out again afterwards.
   * A different bundle is refused. Default: new secrets.
   */
  readonly existing?: pulumi.Input<string | object>;
  /** Raising one of its numbers gives the cluster a new CA. Default: nothing is rotated. */
  readonly rotateCAs?: pulumi.Input<RotateCAsArgs>;
}

type Values = { talosVersion: string; existing?: string | object; rotateCAs?: RotateCAs };

const UNKNOWN_NUMBERS = { talos: UNKNOWN, kubernetes: UNKNOWN } as unknown as RotateCAs;

const LAYOUT: Layout<ClusterSecretsInputs> = {
  kind: "ClusterSecrets",
  inputs: { talosVersion: "plain", text: "secret" },
  outputs: { text: "secret", startedAt: "plain" },
  arguments: Object.keys(CLUSTER_SECRETS_ARGUMENTS.fields),
  ignorable: ["talosVersion"],
};

/** A cluster's certificate authorities, tokens and keys. They are made once, and only `rotateCAs` changes any. */
export class ClusterSecrets extends TalosResource {
  /** The bundle as `talosctl gen secrets` writes it. Secret. */
  declare readonly text: pulumi.Output<string>;

  constructor(name: string, args: ClusterSecretsArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), ({ values, dependsOn }) => {
      refuseReplacement(opts);
      const { talosVersion, existing, rotateCAs } = readArguments<Values>(values, CLUSTER_SECRETS_ARGUMENTS);
      const text = hasUnknown(existing)
        ? UNKNOWN
        : existing === undefined
          ? undefined
          : formatSecrets(parseSecrets(existing, "existing"));
      const wanted = isUnknown(rotateCAs) ? UNKNOWN_NUMBERS : rotateCAs;
      const numbers = wanted && { talos: wanted.talos, kubernetes: wanted.kubernetes };
      return { inputs: { talosVersion, text, rotateCAs: numbers }, transient: undefined, dependsOn, wanted };
    });
    // With `deletedWith`, the engine would make new secrets whenever it replaces the other resource.
    super(LAYOUT, name, preparing, { ...opts, deletedWith: undefined });
    void preparing.then(
      ({ inputs }) => inputs.text === undefined && generators.add(this),
      () => undefined,
    );
    if (args?.rotateCAs === undefined || args.rotateCAs === null) return;
    const wanted = preparing.then(
      (prepared) => prepared.wanted,
      () => undefined,
    );
    Reflect.set(this, "text", declareRotatedCAs(this, name, this.text, wanted));
  }
}

/** A `ClusterSecrets`, or its `text`, such as another stack's output. */
export type SecretsInput = ClusterSecrets | pulumi.Input<string>;
