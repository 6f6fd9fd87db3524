import type * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import { formatTalosconfig, type ListedNode } from "../../provider/pki";
import { readArguments } from "../../provider/resources/arguments";
import { type TALOS_ROLES, TALOSCONFIG_ARGUMENTS } from "../../provider/resources/client-certificate";
import { prepare, requireBundle, resolveArguments, trustedPem } from "../dynamic/arguments";
import {
  type CertificateArgs,
  certificateLayout,
  fileOf,
  type Validity,
  validityInputs,
} from "../dynamic/client-certificate";
import { printPlan } from "../dynamic/report";
import { propertyOf, TalosResource } from "../dynamic/resource";
import type { DeepInput } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export type TalosRole = (typeof TALOS_ROLES)[number];

export interface TalosconfigArgs extends CertificateArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** The name of the file's context. */
  readonly clusterName: pulumi.Input<string>;
  /** What `talosctl` dials, as `host` or `host:port`. A change keeps the certificate. Default: none. */
  readonly endpoints?: DeepInput<readonly string[]>;
  /** The default targets of `talosctl`. A change keeps the certificate. Default: none. */
  readonly nodes?: DeepInput<readonly string[]>;
  /** A change issues a new certificate. Default: `["os:admin"]`. */
  readonly roles?: DeepInput<readonly TalosRole[]>;
  /**
   * A Cluster's nodes, for `talos-fleet status`.
   * @internal
   */
  readonly fleet?: Promise<DeepInput<readonly ListedNode[]>>;
}

type Values = Validity & { clusterName: string; endpoints: string[]; nodes: string[]; roles: string[] };

/** A client config for `talosctl`, with a certificate that `up` renews. */
export class Talosconfig extends TalosResource {
  /** The file. Secret. */
  readonly text: pulumi.Output<string>;
  /** When the certificate expires, in RFC 3339. */
  declare readonly expiresAt: pulumi.Output<string>;

  constructor(name: string, args: TalosconfigArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { fleet, ...values } = given.values as { fleet?: ListedNode[] };
      const { clusterName, endpoints, nodes, roles, ...validity } = readArguments<Values>(
        values,
        TALOSCONFIG_ARGUMENTS,
      );
      const inputs = { context: { name: clusterName, endpoints, nodes, fleet }, roles, ...validityInputs(validity) };
      return {
        ...given,
        trusted: trustedPem(given, "os"),
        inputs,
        transient: { name, ca: requireBundle(given).certs.os },
      };
    });
    super(certificateLayout("Talosconfig", TALOSCONFIG_ARGUMENTS), name, preparing, opts);
    this.text = fileOf(this, async (client) => {
      const { inputs, trusted } = await preparing;
      if (isUnknown(trusted)) return trusted;
      // The check leaves the list out of a file that nothing else changes.
      const checked = await propertyOf<{ fleet?: unknown } | string>(this, "context");
      const fleet = typeof checked === "object" && !checked.fleet ? undefined : inputs.context.fleet;
      return formatTalosconfig({ ...inputs.context, fleet, ca: trusted, ...client });
    });
    printPlan(this);
  }
}
