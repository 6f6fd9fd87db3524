# yaml-language-server: $schema=../../schemas/inventory.schema.json
#
# Three control planes and three workers. Each has two bonded ports, which carry the
# management network untagged and a storage network on VLAN 20.
clusterName: rack-7
clusterEndpoint: https://192.0.2.10:6443
talosVersion: v1.12
osVersion: v1.12.6
kubernetesVersion: 1.34.1

base:
  nameservers: [192.0.2.2, 192.0.2.3]
  timeServers: [time.example.com]
  installDisk: { type: ssd, size: ">= 200GB" }
  registryMirrors:
    docker.io: https://mirror.example.com
  machine:
    network:
      interfaces:
        bond0:
          bond:
            interfaces: [enp1s0f0, enp1s0f1]
            mode: 802.3ad
            lacpRate: fast
            xmitHashPolicy: layer3+4
            miimon: 100
            updelay: 200
            downdelay: 200
          mtu: 9000
          routes:
            0.0.0.0/0: { gateway: 192.0.2.1 }
    kubelet:
      nodeIP:
        validSubnets: [192.0.2.0/24]

controlplane:
  vip: 192.0.2.10
  cluster:
    etcd:
      advertisedSubnets: [192.0.2.0/24]

worker:
  machine:
    sysctls:
      fs.inotify.max_user_instances: 8192

classes:
  storage:
    schematic:
      extensions: [siderolabs/iscsi-tools, siderolabs/util-linux-tools]
    machine:
      nodeLabels:
        example.com/storage: "true"
      network:
        interfaces:
          bond0:
            vlans:
              20: { mtu: 9000 }
    patches:
      - file: patches/data-volume.yaml

nodes:
  cp-1: { type: controlplane, hostname: cp-1, ip: 192.0.2.11/24 }
  cp-2: { type: controlplane, hostname: cp-2, ip: 192.0.2.12/24 }
  cp-3: { type: controlplane, hostname: cp-3, ip: 192.0.2.13/24 }
  worker-1:
    hostname: worker-1
    ip: 192.0.2.21/24
    installDisk: /dev/nvme0n1
  storage-1:
    hostname: storage-1
    ip: 192.0.2.31/24
    classes: [storage]
    machine:
      network:
        interfaces:
          bond0:
            vlans:
              20: { addresses: [198.51.100.31/24] }
  storage-2:
    hostname: storage-2
    ip: 192.0.2.32/24
    classes: [storage]
    machine:
      network:
        interfaces:
          bond0:
            vlans:
              20: { addresses: [198.51.100.32/24] }
