import { secrets } from "./support";

const key = (byte) => Buffer.alloc(32, byte).toString("base64");
const pod = { extraArgs: { v: "3" }, env: { GOGC: "80" }, resources: { requests: { cpu: "200m" } } };

/** A classic patch with every setting that has a document. */
export const everything = {
  machine: {
    network: {
      hostname: "oak",
      nameservers: ["198.51.100.2", "2001:db8::53"],
      searchDomains: ["example.org"],
      disableSearchDomain: true,
      extraHostEntries: [
        { ip: "192.0.2.20", aliases: ["git"] },
        { ip: "192.0.2.20", aliases: ["ci"] },
      ],
      kubespan: { enabled: true, mtu: 1400, filters: { endpoints: ["0.0.0.0/0"] } },
      interfaces: [
        {
          interface: "bond0",
          mtu: 9000,
          addresses: ["192.0.2.10/24", "2001:db8::10"],
          routes: [
            { network: "0.0.0.0/0", gateway: "192.0.2.1", metric: 100 },
            { network: "10.0.0.0/8", gateway: "192.0.2.2", source: "192.0.2.10", mtu: 1400 },
          ],
          bond: {
            deviceSelectors: [{ hardwareAddr: "00:00:5e:00:53:01" }, { busPath: "0000:01:00.1" }],
            mode: "802.3ad",
            lacpRate: "fast",
            xmitHashPolicy: "layer3+4",
            miimon: 100,
            updelay: 200,
            downdelay: 200,
            resendIgmp: 2,
            peerNotifyDelay: 300,
          },
          vip: { ip: "192.0.2.5" },
          vlans: [{ vlanId: 100, dhcp: true, mtu: 1500, vip: { ip: "203.0.113.5", hcloud: { apiToken: "token" } } }],
        },
        { interface: "br0", bridge: { interfaces: ["eth3"], vlan: { vlanFiltering: true } } },
        { interface: "eth4", bridgePort: { master: "br0" } },
        {
          interface: "enx00005e005302",
          dhcp: true,
          dhcpOptions: { routeMetric: 2048, ipv6: true, duidv6: "00030001005e0053" },
          vlans: [{ vlanId: 7, addresses: ["203.0.113.7/24"] }],
        },
        { interface: "dummy0", dummy: true, addresses: ["169.254.2.53/32"] },
        {
          interface: "wg0",
          addresses: ["10.9.0.1/24"],
          wireguard: {
            privateKey: key(1),
            listenPort: 51111,
            peers: [
              {
                publicKey: key(2),
                endpoint: "192.0.2.99:51111",
                persistentKeepaliveInterval: "25s",
                allowedIPs: ["10.9.0.0/24"],
              },
            ],
          },
        },
      ],
    },
    time: { disabled: false, servers: ["ntp.example.org"], bootTimeout: "2m0s" },
    registries: {
      mirrors: {
        "docker.io": { endpoints: ["https://mirror.example.org/v2/hub"], overridePath: true, skipFallback: true },
      },
      config: {
        "mirror.example.org": {
          auth: { username: "robot", password: "swordfish" },
          tls: { ca: secrets.certs.etcd.crt, clientIdentity: secrets.certs.etcd },
        },
      },
    },
    install: { diskSelector: { size: ">= 1TB", model: "WDC*", type: "ssd" }, wipe: true },
    systemDiskEncryption: {
      state: { provider: "luks2", keys: [{ slot: 0, nodeID: {} }] },
      ephemeral: { provider: "luks2", keys: [{ slot: 1, static: { passphrase: "open" } }] },
    },
    env: { https_proxy: "http://proxy.example.org:3128" },
    sysctls: { "vm.swappiness": "1" },
    sysfs: { "kernel.mm.ksm.run": "1" },
    udev: { rules: ['SUBSYSTEM=="drm", MODE="0660"'] },
    kernel: { modules: [{ name: "drbd", parameters: ["usermode_helper=disabled"] }] },
    baseRuntimeSpecOverrides: { process: { rlimits: [{ type: "RLIMIT_NOFILE", hard: 4096, soft: 4096 }] } },
    files: [
      { path: "/etc/cri/conf.d/20-customization.part", op: "create", permissions: 0o644, content: "[metrics]\n" },
    ],
    pods: [{ apiVersion: "v1", kind: "Pod", metadata: { name: "nginx" } }],
    features: {
      hostDNS: { resolveMemberNames: true },
      kubePrism: { port: 7446 },
      imageCache: { localEnabled: true },
      kubernetesTalosAPIAccess: { enabled: true, allowedRoles: ["os:reader"], allowedKubernetesNamespaces: ["ops"] },
    },
    kubelet: {
      clusterDNS: ["10.96.0.11"],
      extraArgs: { "rotate-server-certificates": "true" },
      extraConfig: { maxPods: 250 },
      credentialProviderConfig: { apiVersion: "kubelet.config.k8s.io/v1", kind: "CredentialProviderConfig" },
      registerWithFQDN: true,
      nodeIP: { validSubnets: ["192.0.2.0/24"] },
    },
    nodeLabels: { rack: "r1" },
    nodeAnnotations: { owner: "ops" },
    nodeTaints: { gpu: "yes:NoSchedule" },
    controlPlane: { scheduler: { disabled: true } },
  },
  cluster: {
    clusterName: "forest",
    controlPlane: { endpoint: "https://api.example.org:6443", localAPIServerPort: 5443 },
    allowSchedulingOnControlPlanes: true,
    aescbcEncryptionSecret: key(3),
    acceptedCAs: [{ crt: secrets.certs.etcd.crt }],
    network: {
      dnsDomain: "forest.local",
      podSubnets: ["10.42.0.0/16"],
      cni: { name: "custom", urls: ["https://example.org/cni.yaml"] },
    },
    discovery: { registries: { service: { endpoint: "https://discovery.example.org/" } } },
    apiServer: {
      ...pod,
      certSANs: ["k8s.example.org"],
      admissionControl: [{ name: "PodSecurity", configuration: { exemptions: { namespaces: ["ops"] } } }],
      auditPolicy: { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "None" }] },
      authorizationConfig: [
        {
          type: "Webhook",
          name: "opa",
          webhook: {
            timeout: "3s",
            subjectAccessReviewVersion: "v1",
            failurePolicy: "Deny",
            connectionInfo: { type: "InClusterConfig" },
          },
        },
      ],
    },
    controllerManager: pod,
    scheduler: { ...pod, config: { parallelism: 8 } },
    proxy: { disabled: true, mode: "nftables" },
    coreDNS: { disabled: true, image: "example.org/coredns:1" },
    extraManifests: ["https://example.org/a/install.yaml", "https://example.org/b/install.yaml"],
    extraManifestHeaders: { Token: "sesame" },
    inlineManifests: [{ name: "namespace", contents: "{ apiVersion: v1, kind: Namespace, metadata: { name: a } }\n" }],
  },
};
