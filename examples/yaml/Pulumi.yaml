name: talos-yaml
description: A control plane and a worker, from a YAML program
runtime: yaml

config:
  controlPlane: { type: string }
  worker: { type: string }
  clusterEndpoint: { type: string }
  registryPassword: { type: string, secret: true }
  health: { type: string, default: kubernetes-api }

resources:
  cluster:
    type: talos-fleet:Cluster
    properties:
      clusterName: demo
      clusterEndpoint: ${clusterEndpoint}
      talosVersion: v1.12
      kubernetesVersion: 1.34.1
      health: ${health}
      base:
        installDisk: /dev/sda
        registryMirrors:
          docker.io:
            endpoints: [https://mirror.example.com]
            username: talos
            password: ${registryPassword}
        patches:
          - file: patches/kubelet.yaml
          - machine:
              sysctls: { vm.swappiness: "10" }
      nodes:
        cp-1:
          type: controlplane
          hostname: cp-1
          node: ${controlPlane}
        w-1:
          hostname: w-1
          node: ${worker}

outputs:
  talosconfig: ${cluster.talosconfig}
  kubeconfig: ${cluster.kubeconfig}
  workerVersion: ${cluster.nodes["w-1"].runningVersion}
