// The kubelet's own checks of its config, from pkg/kubelet/apis/config/validation and from the start of its managers.
import { isGateOn } from "./gates";
import type { KubeletSettings } from "./kubelet-settings";
import { parseQuantity, QUANTITY_FIX } from "./quantity";

const AT_LEAST_ZERO = `eventBurst eventRecordQPS kubeAPIBurst kubeAPIQPS maxOpenFiles maxPods podsPerCore registryBurst
  registryPullQPS nodeLeaseDurationSeconds`.split(/\s+/);

type Bounds = Readonly<Record<string, readonly [min: number, max: number]>>;

const NUMBERS: Bounds = {
  ...Object.fromEntries(AT_LEAST_ZERO.map((name) => [name, [0, Infinity]])),
  imageGCHighThresholdPercent: [0, 100],
  imageGCLowThresholdPercent: [0, 100],
  healthzPort: [0, 65535],
  readOnlyPort: [0, 65535],
  iptablesDropBit: [0, 31],
  iptablesMasqueradeBit: [0, 31],
  nodeStatusMaxImages: [-1, Infinity],
  oomScoreAdj: [-1000, 1000],
  maxParallelImagePulls: [1, Infinity],
  containerLogMaxFiles: [2, Infinity],
  containerLogMaxWorkers: [1, Infinity],
  memoryThrottlingFactor: [Number.MIN_VALUE, 1],
};

const SECONDS: Bounds = {
  cpuCFSQuotaPeriod: [0.001, 1],
  containerLogMonitorInterval: [3, Infinity],
  imageMaximumGCAge: [0, Infinity],
  "crashLoopBackOff.maxContainerRestartPeriod": [1, 300],
};

/** `choice@A-B` is one from Kubernetes 1.A to 1.B. */
const CHOICES: Readonly<Record<string, string>> = {
  topologyManagerPolicy: "none best-effort restricted single-numa-node",
  topologyManagerScope: "container pod",
  cpuManagerPolicy: "none static",
  memoryManagerPolicy: "None Static",
  hairpinMode: "promiscuous-bridge hairpin-veth none",
  configMapAndSecretChangeDetectionStrategy: "Get Cache Watch",
  tlsMinVersion: "VersionTLS10 VersionTLS11 VersionTLS12 VersionTLS13",
  imagePullCredentialsVerificationPolicy:
    "NeverVerify NeverVerifyPreloadedImages NeverVerifyAllowlistedImages AlwaysVerify",
  memoryReservationPolicy: "None TieredReservation",
  "logging.format": "text json",
  "memorySwap.swapBehavior": "LimitedSwap NoSwap@30- UnlimitedSwap@0-29",
};
const ENFORCEMENTS =
  "pods none system-reserved kube-reserved system-reserved-compressible@32- kube-reserved-compressible@32-";

/** The feature gate that each setting needs. */
const GATED: Readonly<Record<string, string>> = {
  "crashLoopBackOff.maxContainerRestartPeriod": "KubeletCrashLoopBackOffMax",
  "memorySwap.swapBehavior": "NodeSwap",
  cpuCFSQuotaPeriod: "CustomCPUCFSQuotaPeriod",
  imageMaximumGCAge: "ImageMaximumGCAge",
  defaultPodSysctls: "DefaultPodSysctls",
  enableSystemLogQuery: "NodeLogQuery",
  imagePullCredentialsVerificationPolicy: "KubeletEnsureSecretPulledImages",
  preloadedImagesVerificationAllowlist: "KubeletEnsureSecretPulledImages",
  serverTLSBootstrap: "RotateKubeletServerCertificate",
  shutdownGracePeriodByPodPriority: "GracefulNodeShutdownBasedOnPodPriority",
};
/** The value of a gated duration that needs no gate. */
const IDLE_SECONDS: Readonly<Record<string, number>> = { cpuCFSQuotaPeriod: 0.1, imageMaximumGCAge: 0 };

const RESERVABLE = ["cpu", "memory", "ephemeral-storage", "pid"];
const EVICTION_SIGNALS = [
  ...["memory", "allocatableMemory", "pid"].map((of) => `${of}.available`),
  ...["nodefs", "imagefs", "containerfs"].flatMap((of) => [`${of}.available`, `${of}.inodesFree`]),
];
const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

export function checkKubeletRanges(settings: KubeletSettings): void {
  checkBounds(settings);
  checkChoices(settings);
  checkGatedSettings(settings);
  checkImageSettings(settings);
  checkShutdown(settings);
  checkReservations(settings);
  checkEviction(settings);
}

function checkBounds(settings: KubeletSettings): void {
  for (const [bounds, read, unit] of [
    [NUMBERS, "number", ""],
    [SECONDS, "seconds", "s"],
  ] as const) {
    for (const [name, [min, max]] of Object.entries(bounds)) {
      const { field, value = NaN } = settings[read](name);
      if (!(value < min || value > max)) continue;
      const least = min === Number.MIN_VALUE ? "above 0" : `of at least ${min}${unit}`;
      const fix = `use a value ${least}${max === Infinity ? "" : ` and at most ${max}${unit}`}`;
      settings.refuse(field, `${name} is out of range`, fix);
    }
  }
  const size = settings.text("containerLogMaxSize");
  if (size.value && parseQuantity(size.value) === undefined) {
    settings.refuse(size.field, "containerLogMaxSize is not a quantity", QUANTITY_FIX);
  }
}

function choicesFor(words: string, { kubelet }: KubeletSettings): string[] {
  return words.split(" ").flatMap((word) => {
    const [, choice = "", first = 0, last] = /^([^@]*)(?:@(\d+)-(\d*))?$/.exec(word) ?? [];
    return kubelet.minor! >= Number(first) && kubelet.minor! <= Number(last || Infinity) ? [choice] : [];
  });
}

function checkChoices(settings: KubeletSettings): void {
  const expect = (name: string, { field, value }: ReturnType<KubeletSettings["text"]>, choices: string[]) => {
    if (!value || choices.includes(value)) return;
    settings.refuse(field, `${name} has a value that is not allowed`, `use one of ${choices.join(", ")}`);
  };
  for (const [name, words] of Object.entries(CHOICES)) {
    const setting = settings.text(name);
    if (setting.value) expect(name, setting, choicesFor(words, settings));
  }
  const { field, value: enforced = [] } = settings.list("enforceNodeAllocatable");
  for (const value of enforced) expect("enforceNodeAllocatable", { field, value }, choicesFor(ENFORCEMENTS, settings));

  const taints = settings.list("registerWithTaints");
  for (const taint of taints.field.items.filter((item) => item.text === undefined)) {
    expect("a taint's effect", { field: taint.get("effect"), value: taint.get("effect").text }, TAINT_EFFECTS);
  }
  for (const taint of taints.value ?? []) {
    if (!taint.includes(":")) continue;
    expect("a taint's effect", { field: taints.field, value: taint.split(":").at(-1) }, TAINT_EFFECTS);
  }
}

function checkGatedSettings(settings: KubeletSettings): void {
  for (const [name, gate] of Object.entries(GATED)) {
    const isUsed =
      name in IDLE_SECONDS
        ? (settings.seconds(name).value ?? IDLE_SECONDS[name]) !== IDLE_SECONDS[name]
        : settings.field(name).filled;
    if (!isUsed || isGateOn(settings.kubelet, gate) !== false) continue;
    const fault = `${name} needs the feature gate ${gate}, which is off`;
    settings.refuse(settings.field(name), fault, `set featureGates.${gate}: true, or remove the setting`);
  }
}

function checkImageSettings(settings: KubeletSettings): void {
  const high = settings.number("imageGCHighThresholdPercent", 85);
  const low = settings.number("imageGCLowThresholdPercent", 80);
  if (low.value! >= high.value!) {
    const fault = `imageGCHighThresholdPercent (${high.value}) is not above imageGCLowThresholdPercent (${low.value})`;
    const [blamed, other] = high.field.absent ? [low, high] : [high, low];
    settings.refuse(blamed.field, fault, "set both; their defaults are 85 and 80", other.field);
  }

  const [oldest, youngest] = [settings.seconds("imageMaximumGCAge"), settings.seconds("imageMinimumGCAge", 120)];
  if (oldest.value! > 0 && youngest.value !== undefined && oldest.value! <= (youngest.value || 120)) {
    const fault = "imageMaximumGCAge is not above imageMinimumGCAge";
    settings.refuse(oldest.field, fault, "raise it; the minimum's default is 2m", youngest.field);
  }

  const [parallel, serial] = [settings.number("maxParallelImagePulls"), settings.bool("serializeImagePulls", false)];
  if (serial.value && parallel.value! > 1) {
    const fault = "maxParallelImagePulls is above 1 while serializeImagePulls is on";
    settings.refuse(parallel.field, fault, "remove one of them", serial.field);
  }
}

/** The defaults here are those that Talos fills in. */
function checkShutdown(settings: KubeletSettings): void {
  const whole = settings.seconds("shutdownGracePeriod", 30);
  const critical = settings.seconds("shutdownGracePeriodCriticalPods", 10);
  for (const { field, value = 0 } of [whole, critical]) {
    if (value !== 0 && value < 1) settings.refuse(field, `${field.key} is under a second`, "use 0s, or 1s or more");
  }
  if (critical.value! > whole.value!) {
    const fault = `shutdownGracePeriodCriticalPods (${critical.value}s) is above shutdownGracePeriod (${whole.value}s)`;
    const [blamed, other] = whole.field.absent ? [critical, whole] : [whole, critical];
    settings.refuse(blamed.field, fault, "set both; Talos's defaults are 10s and 30s", other.field);
  }

  if (!(whole.value! > 0 || critical.value! > 0)) return;
  const fix = "also set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s, since Talos gives them defaults";
  const byPriority = settings.field("shutdownGracePeriodByPodPriority");
  if (byPriority.filled) {
    settings.refuse(byPriority, "shutdownGracePeriodByPodPriority is set together with shutdownGracePeriod", fix);
  }
  if (settings.field("featureGates").filled && isGateOn(settings.kubelet, "GracefulNodeShutdown") === false) {
    const fault = "shutdownGracePeriod needs the feature gate GracefulNodeShutdown, which is off";
    settings.refuse(settings.field("featureGates"), fault, fix);
  }
}

function checkReservations(settings: KubeletSettings): void {
  const enforced = settings.list("enforceNodeAllocatable");
  const cpus = settings.text("reservedSystemCPUs");
  for (const owner of ["system", "kube"]) {
    const { field, value: reserved = [] } = settings.map(`${owner}Reserved`);
    for (const [resource, amount] of reserved) {
      if (!RESERVABLE.includes(resource)) {
        settings.refuse(field, `${resource} cannot be reserved`, `use only ${RESERVABLE.join(", ")}`);
      } else if (!(parseQuantity(amount)! >= 0)) {
        settings.refuse(field, `the reserved ${resource} is not a quantity`, QUANTITY_FIX);
      }
    }

    const name = `${owner}ReservedCgroup`;
    const cgroup = settings.text(name);
    if (cgroup.value === "" && enforced.value?.some((value) => value.startsWith(`${owner}-reserved`))) {
      settings.refuse(enforced.field, `enforceNodeAllocatable lists ${owner}-reserved without ${name}`, `set ${name}`);
    }
    if (cgroup.value && cpus.value) {
      settings.refuse(cpus.field, `reservedSystemCPUs is set together with ${name}`, "keep one of them", cgroup.field);
    }
  }
  if (enforced.value?.includes("none") && enforced.value.length > 1) {
    settings.refuse(enforced.field, "enforceNodeAllocatable lists none and more", "list none alone, or leave it out");
  }
  if (cpus.value && !/^\d+(-\d+)?(,\d+(-\d+)?)*$/.test(cpus.value)) {
    settings.refuse(cpus.field, "reservedSystemCPUs is not a list of CPUs", 'write it as in "0-1,4"');
  }
  const memoryPolicy = settings.text("memoryManagerPolicy");
  if (memoryPolicy.value === "Static" && settings.field("reservedMemory").empty) {
    settings.refuse(memoryPolicy.field, "memoryManagerPolicy is Static without reservedMemory", "set reservedMemory");
  }
}

function isThreshold(text: string): boolean {
  if (!text.endsWith("%")) return parseQuantity(text)! > 0;
  const percent = Number(text.replace(/%+$/, "") || NaN);
  return percent >= 0 && percent <= 100;
}

function checkEviction(settings: KubeletSettings): void {
  const gracePeriods = settings.map("evictionSoftGracePeriod").value;
  for (const name of ["evictionHard", "evictionSoft"]) {
    const { field, value: thresholds = [] } = settings.map(name);
    for (const [signal, threshold] of thresholds) {
      if (!EVICTION_SIGNALS.includes(signal)) {
        settings.refuse(field, `${signal} is not an eviction signal`, `use one of ${EVICTION_SIGNALS.join(", ")}`);
      } else if (!isThreshold(threshold)) {
        const fix = "give a quantity above 0, such as 500Mi, or a percentage; 0% turns the signal off";
        settings.refuse(field, `${name} has no valid threshold for ${signal}`, fix);
      } else if (name === "evictionSoft" && gracePeriods?.has(signal) === false && !/^(0|100)%$/.test(threshold)) {
        settings.refuse(field, `evictionSoft has no grace period for ${signal}`, "add it to evictionSoftGracePeriod");
      }
    }
  }
}
