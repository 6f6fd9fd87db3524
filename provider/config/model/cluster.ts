import { encodedCertificate, encodedKey, encodedKeyPair, resourceFields } from "./common";
import * as t from "./types";
import { always, args, flag, freeForm, list, secret, section, since, string, strings, struct } from "./types";

const network = section({
  cni: section({
    name: string,
    urls: strings,
    flannel: since("1.6", section({ extraArgs: strings, kubeNetworkPoliciesEnabled: since("1.13", flag) })),
  }),
  dnsDomain: always(string),
  podSubnets: always(t.replaced(strings)),
  serviceSubnets: always(t.replaced(strings)),
});

const staticPodFields = {
  image: string,
  extraArgs: args,
  extraVolumes: list(struct({ hostPath: always(string), mountPath: always(string), readonly: t.bool })),
  env: t.stringMap,
};
const resources = since("1.5", section(resourceFields));

const apiServer = section({
  ...staticPodFields,
  certSANs: strings,
  disablePodSecurityPolicy: flag,
  admissionControl: t.keyedList(["name"], section({ name: always(string), configuration: always(freeForm) })),
  auditPolicy: since("1.3", t.replaced(freeForm)),
  resources,
  authorizationConfig: since("1.9", list(section({ type: always(string), name: always(string), webhook: freeForm }))),
});

const discovery = section({
  enabled: flag,
  registries: always(
    struct({
      kubernetes: always(struct({ disabled: flag })),
      service: always(struct({ disabled: flag, endpoint: string })),
    }),
  ),
});

const etcd = section({
  image: string,
  ca: always(encodedKeyPair),
  extraArgs: args,
  subnet: string,
  advertisedSubnets: since("1.2", strings),
  listenSubnets: since("1.2", strings),
});

const controlPlane = section({ endpoint: always(t.pointer(t.url)), localAPIServerPort: t.int });

export const cluster = section({
  id: string,
  secret: secret(string),
  controlPlane: { ...always(controlPlane), optionalSince: 14 },
  clusterName: string,
  network,
  token: secret(string),
  aescbcEncryptionSecret: secret(string),
  secretboxEncryptionSecret: since("1.3", secret(string)),
  ca: encodedKeyPair,
  acceptedCAs: since("1.7", list(encodedCertificate)),
  aggregatorCA: encodedKeyPair,
  serviceAccount: encodedKey,
  apiServer,
  controllerManager: section({ ...staticPodFields, resources }),
  proxy: section({ disabled: flag, image: string, mode: string, extraArgs: args }),
  scheduler: section({ ...staticPodFields, resources, config: since("1.6", freeForm) }),
  discovery,
  etcd,
  coreDNS: section({ disabled: flag, image: string }),
  externalCloudProvider: section({ enabled: flag, manifests: strings }),
  extraManifests: strings,
  extraManifestHeaders: t.stringMap,
  inlineManifests: list(struct({ name: always(string), contents: always(string) })),
  adminKubeconfig: section({ certLifetime: t.duration }),
  allowSchedulingOnMasters: flag,
  allowSchedulingOnControlPlanes: since("1.2", flag),
});
