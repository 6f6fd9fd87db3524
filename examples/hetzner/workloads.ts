import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";

/** Installs Cilium, and then a web server. The kubeconfig makes both wait until the cluster is up. */
export function installWorkloads(name: string, kubeconfig: pulumi.Input<string>) {
  // Without an identifier, Pulumi would take a kubeconfig with a rotated CA for another cluster, and replace everything.
  const provider = new k8s.Provider(name, { kubeconfig, clusterIdentifier: name });

  const cilium = new k8s.helm.v3.Release(
    "cilium",
    {
      name: "cilium",
      namespace: "kube-system",
      chart: "cilium",
      version: "1.19.1",
      repositoryOpts: { repo: "https://helm.cilium.io" },
      values: {
        ipam: { mode: "kubernetes" },
        // That of Hetzner's private networks.
        MTU: 1450,
        // Without kube-proxy, Cilium reaches the API through KubePrism, which every node runs.
        kubeProxyReplacement: true,
        k8sServiceHost: "localhost",
        k8sServicePort: 7445,
        // Talos mounts the cgroups itself, and lets no pod load kernel modules.
        cgroup: { autoMount: { enabled: false }, hostRoot: "/sys/fs/cgroup" },
        securityContext: {
          capabilities: {
            ciliumAgent: [
              "CHOWN",
              "KILL",
              "NET_ADMIN",
              "NET_RAW",
              "IPC_LOCK",
              "SYS_ADMIN",
              "SYS_RESOURCE",
              "DAC_OVERRIDE",
              "FOWNER",
              "SETGID",
              "SETUID",
            ],
            cleanCiliumState: ["NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE"],
          },
        },
      },
    },
    { provider },
  );

  const labels = { app: "web" };
  new k8s.apps.v1.Deployment(
    "web",
    {
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: "web", image: "nginxinc/nginx-unprivileged:1.28" }] },
        },
      },
    },
    // A pod gets no network until Cilium runs.
    { provider, dependsOn: cilium },
  );
}
