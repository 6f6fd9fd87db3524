// A control plane and a worker. docs/languages.md says how to generate the SDK.
package main

import (
	"example.com/pulumi-talos-fleet/sdk/go/talosfleet"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		conf := config.New(ctx, "")
		health := talosfleet.ClusterHealthKubernetesApi
		if level := conf.Get("health"); level != "" {
			health = talosfleet.ClusterHealth(level)
		}

		cluster, err := talosfleet.NewCluster(ctx, "cluster", &talosfleet.ClusterArgs{
			ClusterName:       pulumi.String("demo"),
			ClusterEndpoint:   pulumi.String(conf.Require("clusterEndpoint")),
			TalosVersion:      pulumi.String("v1.12"),
			KubernetesVersion: pulumi.String("1.34.1"),
			Health:            health,
			Base: talosfleet.LayerArgs{
				InstallDisk: pulumi.String("/dev/sda"),
				RegistryMirrors: pulumi.Map{
					"docker.io": pulumi.Map{
						"endpoints": pulumi.ToStringArray([]string{"https://mirror.example.com"}),
						"username":  pulumi.String("talos"),
						"password":  conf.RequireSecret("registryPassword"),
					},
				},
				Patches: pulumi.Array{
					pulumi.Map{"file": pulumi.String("patches/kubelet.yaml")},
					pulumi.Map{"machine": pulumi.Map{"sysctls": pulumi.Map{"vm.swappiness": pulumi.String("10")}}},
				},
			},
			Nodes: map[string]talosfleet.NodeInput{
				"cp-1": talosfleet.NodeArgs{
					Type:     new(talosfleet.NodeTypeControlplane),
					Hostname: pulumi.String("cp-1"),
					Node:     pulumi.String(conf.Require("controlPlane")),
				},
				"w-1": talosfleet.NodeArgs{
					Hostname: pulumi.String("w-1"),
					Node:     pulumi.String(conf.Require("worker")),
				},
			},
		})
		if err != nil {
			return err
		}

		ctx.Export("talosconfig", cluster.Talosconfig)
		ctx.Export("kubeconfig", cluster.Kubeconfig)
		ctx.Export("workerVersion", cluster.Nodes.MapIndex(pulumi.String("w-1")).RunningVersion())
		return nil
	})
}
