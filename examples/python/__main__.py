"""A control plane and a worker. docs/languages.md says how to generate the SDK."""

import pulumi
import pulumi_talos_fleet as talos

config = pulumi.Config()

cluster = talos.Cluster(
    "cluster",
    cluster_name="demo",
    cluster_endpoint=config.require("clusterEndpoint"),
    talos_version="v1.12",
    kubernetes_version="1.34.1",
    health=talos.ClusterHealth(config.get("health", "kubernetes-api")),
    base=talos.LayerArgs(
        install_disk="/dev/sda",
        registry_mirrors={
            "docker.io": talos.LayerRegistryMirrorArgs(
                endpoints=["https://mirror.example.com"],
                username="talos",
                password=config.require_secret("registryPassword"),
            ),
        },
        patches=[
            {"file": "patches/kubelet.yaml"},
            {"machine": {"sysctls": {"vm.swappiness": "10"}}},
        ],
    ),
    nodes={
        "cp-1": talos.NodeArgs(type=talos.NodeType.CONTROLPLANE, hostname="cp-1", node=config.require("controlPlane")),
        "w-1": talos.NodeArgs(hostname="w-1", node=config.require("worker")),
    },
)

pulumi.export("talosconfig", cluster.talosconfig)
pulumi.export("kubeconfig", cluster.kubeconfig)
pulumi.export("workerVersion", cluster.nodes["w-1"].running_version)
