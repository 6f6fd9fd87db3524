import type * as pulumi from "@pulumi/pulumi";
import { fromBase64 } from "../../provider/config/base64";
import { formatKubeconfig } from "../../provider/pki";
import { prepare, requireBundle, resolveArguments } from "../declare/arguments";
import { type CertificateArgs, certificateShape, fileOf, readValidity } from "../declare/client-certificate";
import { printReport } from "../declare/report";
import { TalosResource } from "../declare/resource";
import { Arguments, text, url } from "../inputs/arguments";
import type { SecretsInput } from "./cluster-secrets";

export interface KubeconfigArgs extends CertificateArgs {
  readonly secrets: SecretsInput;
  readonly clusterName: pulumi.Input<string>;
  /** The Kubernetes API's URL. A change keeps the certificate. */
  readonly clusterEndpoint: pulumi.Input<string>;
}

/** An administrator's kubeconfig, issued from the cluster's secrets. It stays the same until `up` renews it. */
export class Kubeconfig extends TalosResource {
  /** The file, ready for `new kubernetes.Provider(name, { kubeconfig })`. Secret. */
  readonly text: pulumi.Output<string>;
  /** When the certificate expires, in RFC 3339. */
  declare readonly expiresAt: pulumi.Output<string>;

  constructor(name: string, args: KubeconfigArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const read = new Arguments(given.values);
      const context = {
        clusterName: read.parsed("clusterName", text),
        server: read.parsed("clusterEndpoint", url("https:")),
      };
      const inputs = { context, ...readValidity(read) };
      read.finish();
      return { ...given, inputs, transient: { ca: requireBundle(given).certs.k8s } };
    });
    super(certificateShape("Kubeconfig"), name, preparing, opts);
    this.text = fileOf(this, async (client) => {
      const { inputs, transient } = await preparing;
      return formatKubeconfig({ ...inputs.context, ca: fromBase64(transient.ca.crt), client });
    });
    printReport(this, name);
  }
}
