import * as pulumi from "@pulumi/pulumi";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import { parseVersion } from "../../provider/core/version";
import type { ClusterSecretsInputs } from "../../provider/lifecycle/resources/cluster-secrets";
import { formatSecrets, parseSecrets } from "../../provider/pki";
import { prepare, resolveArguments } from "../declare/arguments";
import { type Shape, TalosResource } from "../declare/resource";
import { Arguments, text } from "../inputs/arguments";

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

const SHAPE: Shape<ClusterSecretsInputs> = {
  kind: "ClusterSecrets",
  inputs: { talosVersion: "plain", text: "secret" },
  outputs: { text: "secret" },
};

/** A cluster's certificate authorities, tokens and keys. They are made once: no change of inputs makes new ones. */
export class ClusterSecrets extends TalosResource {
  /** The bundle as `talosctl gen secrets` writes it. Secret. */
  declare readonly text: pulumi.Output<string>;

  constructor(name: string, args: ClusterSecretsArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), ({ values, dependsOn }) => {
      const read = new Arguments(values);
      const talosVersion = read.parsed("talosVersion", (value, path) => (parseVersion(value, path), text(value, path)));
      const existing = read.optional("existing", (value, path) =>
        hasUnknown(value) ? UNKNOWN : formatSecrets(parseSecrets(value as object, path)),
      );
      read.finish();
      return { inputs: { talosVersion, text: existing }, transient: undefined, dependsOn };
    });
    super(SHAPE, name, preparing, opts);
  }
}

/** A `ClusterSecrets`, or its `text`, such as another stack's output. */
export type SecretsInput = ClusterSecrets | pulumi.Input<string>;
