// Secrets and credentials as fields, in the layout of pulumi-talos's outputs.
import * as pulumi from "@pulumi/pulumi";
import { parseSecrets } from "../provider/pki";
import * as structured from "../provider/pki/structured";

/** The fields of a `ClusterSecrets`'s `text`, or of a `Cluster`'s `secrets`. Secret. */
export function machineSecretsOf(secrets: pulumi.Input<string>): pulumi.Output<structured.MachineSecrets> {
  return pulumi.secret(secrets).apply((text) => structured.toMachineSecrets(parseSecrets(text)));
}

/** The CA, certificate and key in a talosconfig. Secret. */
export function clientConfigurationOf(
  talosconfig: pulumi.Input<string>,
): pulumi.Output<structured.ClientConfiguration> {
  return pulumi.secret(talosconfig).apply(structured.toClientConfiguration);
}

/** The server, CA, certificate and key in a kubeconfig. Secret. */
export function kubernetesClientConfigurationOf(
  kubeconfig: pulumi.Input<string>,
): pulumi.Output<structured.KubernetesClientConfiguration> {
  return pulumi.secret(kubeconfig).apply(structured.toKubernetesClientConfiguration);
}
