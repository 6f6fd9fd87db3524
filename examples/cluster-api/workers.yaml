apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: grove-workers
spec:
  template:
    spec:
      generateType: worker
      talosVersion: v1.12
      configPatches:
        - op: add
          path: /machine/install/disk
          value: /dev/sda
      strategicPatches:
        - |
          machine:
            kubelet:
              extraArgs:
                cloud-provider: external
            nodeLabels:
              example.com/pool: general
