import { pemKeyPair } from "./common";
import * as t from "./types";
import { always, flag, list, named, secret, section, single, string, strings, struct } from "./types";

const containerMount = struct({
  userVolume: section({ name: always(string), destination: always(string), options: strings }),
  tmpfs: section({ destination: always(string), size: string, options: strings }),
  hostPath: section({ source: always(string), destination: always(string), options: strings }),
});

const verificationRule = struct({
  image: string,
  skip: flag,
  deny: flag,
  keyless: section({ issuer: string, subject: string, subjectRegex: string }),
  publicKey: section({ certificate: string }),
});

export const containerKinds = {
  CRIBaseRuntimeSpecConfig: single("1.14", { overrides: t.replaced(t.freeForm) }),
  CRICustomizationConfig: named("1.14", { content: always(string) }),
  ContainerConfig: named("1.14", {
    image: always(string),
    entrypoint: strings,
    args: strings,
    workingDir: string,
    runAs: section({ uid: t.pointer(t.int32), gid: t.pointer(t.int32) }),
    environment: strings,
    mounts: list(containerMount),
    security: section({ profile: string, capabilities: section({ add: strings, drop: strings }) }),
    network: section({ mode: string }),
    resources: section({ limits: section({ cpu: string, memory: string }) }),
    dependsOn: section({ paths: strings, networks: strings, time: flag, containers: strings }),
  }),
  ExtensionServiceConfig: named("1.7", {
    configFiles: t.keyedList(["mountPath"], struct({ content: always(string), mountPath: always(string) })),
    environment: strings,
  }),
  ImageCacheConfig: single("1.14", { local: always(struct({ enabled: flag })) }),
  ImageVerificationConfig: single("1.13", {
    rules: { ...t.keyedList(["image"], verificationRule), replaceItems: true },
  }),
  RegistryAuthConfig: named("1.12", {
    username: string,
    password: secret(string),
    auth: secret(string),
    identityToken: secret(string),
  }),
  RegistryMirrorConfig: named("1.12", {
    endpoints: list(struct({ url: always(t.url), overridePath: flag })),
    skipFallback: flag,
  }),
  RegistryTLSConfig: named("1.12", { clientIdentity: pemKeyPair, ca: string, insecureSkipVerify: flag }),
};
