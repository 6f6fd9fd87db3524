import { encodedCertificate, encodedKeyPair } from "./common";
import { machineNetwork } from "./machine-network";
import * as t from "./types";
import { always, flag, freeForm, list, secret, section, since, string, stringMap, strings, struct } from "./types";

const idMappings = list(struct({ containerID: always(t.uint32), hostID: always(t.uint32), size: always(t.uint32) }));

const kubelet = section({
  image: string,
  clusterDNS: strings,
  extraArgs: t.args,
  extraMounts: list(
    struct({
      destination: always(string),
      type: string,
      source: string,
      options: strings,
      uidMappings: since("1.6", idMappings),
      gidMappings: since("1.6", idMappings),
    }),
  ),
  extraConfig: freeForm,
  credentialProviderConfig: since("1.6", freeForm),
  defaultRuntimeSeccompProfileEnabled: since("1.2", flag),
  registerWithFQDN: flag,
  nodeIP: section({ validSubnets: strings }),
  skipNodeRegistration: since("1.2", flag),
  disableManifestsDirectory: since("1.3", flag),
});

const install = section({
  disk: string,
  diskSelector: section({
    size: t.pointer({ kind: "sizeCondition" }),
    name: string,
    model: string,
    serial: string,
    modalias: string,
    uuid: string,
    wwid: string,
    type: string,
    busPath: string,
  }),
  extraKernelArgs: strings,
  image: string,
  extensions: list(struct({ image: always(string) })),
  bootloader: flag,
  wipe: always(flag),
  legacyBIOSSupport: flag,
  grubUseUKICmdline: since("1.12", flag),
});

const registries = struct({
  mirrors: t.map(
    section({ endpoints: always(strings), overridePath: since("1.3", flag), skipFallback: since("1.9", flag) }),
  ),
  config: t.map(
    section({
      tls: section({ clientIdentity: encodedKeyPair, ca: t.base64, insecureSkipVerify: flag }),
      auth: section({
        username: string,
        password: secret(string),
        auth: secret(string),
        identityToken: secret(string),
      }),
    }),
  ),
});

const encryptionKey = section({
  static: section({ passphrase: secret(string) }),
  nodeID: section({}),
  kms: since("1.5", section({ endpoint: always(string) })),
  slot: always(t.int),
  tpm: since("1.5", section({ checkSecurebootStatusOnEnroll: since("1.7.6", flag, "1.6.8") })),
});

const encryption = section({
  provider: always(string),
  keys: always(list(encryptionKey)),
  cipher: string,
  keySize: t.uint64,
  blockSize: t.uint64,
  options: strings,
});

const features = section({
  rbac: flag,
  stableHostname: since("1.2", flag),
  kubernetesTalosAPIAccess: since(
    "1.2",
    section({ enabled: flag, allowedRoles: strings, allowedKubernetesNamespaces: strings }),
  ),
  apidCheckExtKeyUsage: since("1.3", flag),
  diskQuotaSupport: since("1.5", flag),
  kubePrism: since("1.5", section({ enabled: flag, port: t.int })),
  hostDNS: since("1.7", section({ enabled: flag, forwardKubeDNSToHost: flag, resolveMemberNames: flag })),
  imageCache: since("1.9", section({ localEnabled: flag })),
  nodeAddressSortAlgorithm: since("1.9", string),
});

const logDestination = struct({
  endpoint: always(t.pointer(t.url)),
  format: always(string),
  extraTags: since("1.7", stringMap),
});

export const machine = section({
  type: always(string),
  token: always(secret(string)),
  ca: encodedKeyPair,
  acceptedCAs: since("1.7", list(encodedCertificate)),
  certSANs: always(strings),
  controlPlane: section({ controllerManager: section({ disabled: flag }), scheduler: section({ disabled: flag }) }),
  kubelet,
  pods: list(freeForm),
  network: machineNetwork,
  disks: list(
    section({ device: string, partitions: list(section({ size: { kind: "diskSize" }, mountpoint: string })) }),
  ),
  install,
  files: list(
    section({ content: always(string), permissions: always(t.fileMode), path: always(string), op: always(string) }),
  ),
  env: stringMap,
  time: section({ disabled: flag, servers: strings, bootTimeout: t.duration }),
  sysctls: stringMap,
  sysfs: stringMap,
  registries,
  systemDiskEncryption: section({ state: encryption, ephemeral: encryption }),
  features,
  udev: section({ rules: strings }),
  logging: section({ destinations: always(list(logDestination)) }),
  kernel: section({ modules: list(section({ name: always(string), parameters: since("1.3", strings) })) }),
  seccompProfiles: since("1.2", list(section({ name: always(string), value: always(freeForm) }))),
  baseRuntimeSpecOverrides: since("1.9", freeForm),
  nodeLabels: since("1.3", stringMap),
  nodeAnnotations: since("1.8", stringMap),
  nodeTaints: since("1.6", stringMap),
});
