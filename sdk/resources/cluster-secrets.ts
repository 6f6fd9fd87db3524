import * as pulumi from "@pulumi/pulumi";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import { readArguments } from "../../provider/resources/arguments";
import { CLUSTER_SECRETS_ARGUMENTS, type ClusterSecretsInputs } from "../../provider/resources/cluster-secrets";
import { formatSecrets, parseSecrets } from "../../provider/pki";
import { generators, prepare, resolveArguments } from "../dynamic/arguments";
import { refuseReplacement } from "../dynamic/options";
import { type Layout, TalosResource } from "../dynamic/resource";

export interface ClusterSecretsArgs {
  /** The contract that the bundle is first made for. It decides some key types. A later change has no effect. */
  readonly talosVersion: pulumi.Input<string>;
  /**
   * A cluster's `secrets.yaml`, a control plane's config, or the machine secrets of Terraform or pulumi-talos,
   * to adopt in place of new secrets. It may be left out again afterwards.
   * A different bundle is refused. Default: new secrets.
   */
  readonly existing?: pulumi.Input<string | object>;
}

const LAYOUT: Layout<ClusterSecretsInputs> = {
  kind: "ClusterSecrets",
  inputs: { talosVersion: "plain", text: "secret" },
  outputs: { text: "secret" },
  arguments: Object.keys(CLUSTER_SECRETS_ARGUMENTS.fields),
  ignorable: ["talosVersion"],
};

/** A cluster's certificate authorities, tokens and keys. They are made once: no change of inputs makes new ones. */
export class ClusterSecrets extends TalosResource {
  /** The bundle as `talosctl gen secrets` writes it. Secret. */
  declare readonly text: pulumi.Output<string>;

  constructor(name: string, args: ClusterSecretsArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), ({ values, dependsOn }) => {
      refuseReplacement(opts);
      const { talosVersion, existing } = readArguments<{ talosVersion: string; existing?: string | object }>(
        values,
        CLUSTER_SECRETS_ARGUMENTS,
      );
      const text = hasUnknown(existing)
        ? UNKNOWN
        : existing === undefined
          ? undefined
          : formatSecrets(parseSecrets(existing, "existing"));
      return { inputs: { talosVersion, text }, transient: undefined, dependsOn };
    });
    // With `deletedWith`, the engine would make new secrets whenever it replaces the other resource.
    super(LAYOUT, name, preparing, { ...opts, deletedWith: undefined });
    void preparing.then(
      ({ inputs }) => inputs.text === undefined && generators.add(this),
      () => undefined,
    );
  }
}

/** A `ClusterSecrets`, or its `text`, such as another stack's output. */
export type SecretsInput = ClusterSecrets | pulumi.Input<string>;
