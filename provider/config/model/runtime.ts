import * as t from "./types";
import { always, cel, duration, flag, named, since, single, string, stringMap, strings, struct } from "./types";

export const runtimeKinds = {
  EnvironmentConfig: single("1.13", { variables: always(stringMap) }),
  EtcFileConfig: named("1.14", { mode: always(t.fileMode), contents: always(string) }),
  EventSinkConfig: single("1.5", { endpoint: always(string) }),
  KernelModuleConfig: named("1.14", { parameters: strings }),
  KmsgLogConfig: named("1.5", { url: always(t.url) }),
  OOMConfig: single("1.12", {
    triggerExpression: cel,
    cgroupRankingExpression: cel,
    strictCgroupClassOrdering: since("1.13.4", flag, "1.12.9"),
    sampleInterval: duration,
  }),
  PCIDriverRebindConfig: named("1.10", { targetDriver: always(string) }),
  SecurityProfileConfig: single("1.14", { workloadIsolation: flag }),
  SideroLinkConfig: single("1.5", {
    apiUrl: { ...always(t.url), secretParameter: "jointoken" },
    uniqueToken: since("1.10", t.secret(string)),
  }),
  SysctlConfig: single("1.14", { params: always(stringMap) }),
  SysfsConfig: single("1.14", { params: always(stringMap) }),
  TrustedRootsConfig: named("1.8", { certificates: always(string) }),
  UdevRulesConfig: single("1.14", { rules: strings }),
  UnattendedInstallConfig: single("1.14", {
    reboot: flag,
    installer: always(struct({ image: string })),
    provisioning: always(struct({ diskSelector: struct({ match: cel }), wipe: flag })),
  }),
  WatchdogTimerConfig: single("1.7", { device: always(string), timeout: duration }),
};
