import type * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import { formatKubeconfig } from "../../provider/pki";
import { readArguments } from "../../provider/resources/arguments";
import { KUBECONFIG_ARGUMENTS } from "../../provider/resources/client-certificate";
import { prepare, requireBundle, resolveArguments, trustedPem } from "../dynamic/arguments";
import {
  type CertificateArgs,
  certificateLayout,
  fileOf,
  type Validity,
  validityInputs,
} from "../dynamic/client-certificate";
import { printPlan } from "../dynamic/report";
import { TalosResource } from "../dynamic/resource";
import type { SecretsInput } from "./cluster-secrets";

export interface KubeconfigArgs extends CertificateArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** The name of the file's context. */
  readonly clusterName: pulumi.Input<string>;
  /** The Kubernetes API's URL. A change keeps the certificate. */
  readonly clusterEndpoint: pulumi.Input<string>;
}

type Values = Validity & { clusterName: string; clusterEndpoint: string };

/** An administrator's kubeconfig, issued from the cluster's secrets. It stays the same until `up` renews it. */
export class Kubeconfig extends TalosResource {
  /** The file, ready for `new kubernetes.Provider(name, { kubeconfig })`. Secret. */
  readonly text: pulumi.Output<string>;
  /** When the certificate expires, in RFC 3339. */
  declare readonly expiresAt: pulumi.Output<string>;

  constructor(name: string, args: KubeconfigArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { clusterName, clusterEndpoint, ...validity } = readArguments<Values>(given.values, KUBECONFIG_ARGUMENTS);
      const inputs = { context: { clusterName, server: clusterEndpoint }, ...validityInputs(validity) };
      return {
        ...given,
        trusted: trustedPem(given, "k8s"),
        inputs,
        transient: { name, ca: requireBundle(given).certs.k8s },
      };
    });
    super(certificateLayout("Kubeconfig", KUBECONFIG_ARGUMENTS), name, preparing, opts);
    this.text = fileOf(this, async (client) => {
      const { inputs, trusted } = await preparing;
      if (isUnknown(trusted)) return trusted;
      return formatKubeconfig({ ...inputs.context, ca: trusted, client });
    });
    printPlan(this);
  }
}
