import { type Config, documentId, documentKind, findDocument, V1ALPHA1 } from "./document";
import { equalValues, getOwn, isList, isMapping, type Value, valueAt } from "../core/value";
import { formatPath, type Path } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { atLeast, type Version } from "../core/version";
import { releaseOf } from "./release";

/** Changed paths, such as `machine.files`. Outside v1alpha1 the document leads: `EnvironmentConfig variables`. */
export interface RebootForecast {
  /** Up to Talos 1.13: these make mode `auto` reboot the node, and modes `no-reboot` and `try` fail. */
  readonly reboot: string[];
  /** The node takes these without a word, but they have no full effect until it next boots. */
  readonly waitsForBoot: string[];
}

/** What Talos up to 1.13 applies without a reboot, with the first minor release that does. */
const IMMEDIATE: Readonly<Record<string, number>> = {
  debug: 0,
  cluster: 0,
  "machine.certSANs": 0,
  "machine.controlPlane": 0,
  "machine.install": 0,
  "machine.kernel": 0,
  "machine.kubelet": 0,
  "machine.logging": 0,
  "machine.network": 0,
  "machine.pods": 0,
  "machine.registries": 0,
  "machine.sysctls": 0,
  "machine.sysfs": 0,
  "machine.time": 0,
  "machine.seccompProfiles": 2,
  "machine.features.kubernetesTalosAPIAccess": 2,
  "machine.nodeLabels": 3,
  "machine.features.kubePrism": 5,
  "machine.nodeTaints": 6,
  "machine.ca": 7,
  "machine.acceptedCAs": 7,
  "machine.features.hostDNS": 7,
  "machine.nodeAnnotations": 8,
  "machine.features.imageCache": 9,
  "machine.features.nodeAddressSortAlgorithm": 9,
};

/** Talos looks inside these only when both configs have them. */
const SECTIONS = ["", "machine", "machine.features"];

/** What only the boot sequence, or a service as it starts, reads. A controller follows everything else. */
const READ_AT_BOOT: readonly (readonly [document: string, path: Path])[] = [
  [V1ALPHA1, ["machine", "type"]],
  [V1ALPHA1, ["machine", "env"]],
  [V1ALPHA1, ["machine", "disks"]],
  [V1ALPHA1, ["machine", "systemDiskEncryption"]],
  [V1ALPHA1, ["machine", "features", "diskQuotaSupport"]],
  ["EnvironmentConfig", ["variables"]],
  ["SecurityProfileConfig", ["workloadIsolation"]],
  ["VolumeConfig/STATE", ["encryption"]],
  ["VolumeConfig/EPHEMERAL", ["encryption"]],
];

/** The one entry of `machine.files` that is not written like the others: it customises the container runtime. */
export const CRI_CUSTOMIZATION_FILE = "/etc/cri/conf.d/20-customization.part";

/** What applying `after` over `before` takes. A value that is not known yet counts as changed. */
export function forecastReboot(before: Config, after: Config, osVersion: Version): RebootForecast {
  const [old, next] = [findDocument(before, V1ALPHA1), findDocument(after, V1ALPHA1)];
  const reboot = releaseOf(osVersion).appliesWithoutReboot ? [] : changesNeedingReboot(old, next, "", osVersion);
  if (reboot.length > 0) return { reboot, waitsForBoot: [] };

  const waitsForBoot = READ_AT_BOOT.filter(([id, path]) =>
    differ(valueAt(findDocument(before, id), path), valueAt(findDocument(after, id), path)),
  ).map(([id, path]) => (id === V1ALPHA1 ? formatPath(path) : `${id} ${formatPath(path)}`));
  if (differ(filesWrittenAtBoot(old), filesWrittenAtBoot(next))) waitsForBoot.unshift("machine.files");
  return { reboot, waitsForBoot: [...waitsForBoot, ...changedModules(before, after)] };
}

function differ(a: Value | undefined, b: Value | undefined): boolean {
  return !equalValues(a ?? null, b ?? null) || hasUnknown(b);
}

function changesNeedingReboot(old: Value | undefined, next: Value | undefined, path: string, os: Version): string[] {
  const since = getOwn(IMMEDIATE, path);
  if (since !== undefined && atLeast(os, since)) return [];
  if (!SECTIONS.includes(path) || !isMapping(old) || !isMapping(next)) {
    return differ(old, next) ? [path || V1ALPHA1] : [];
  }
  return [...new Set([...Object.keys(old), ...Object.keys(next)])].flatMap((key) =>
    changesNeedingReboot(getOwn(old, key), getOwn(next, key), path ? `${path}.${key}` : key, os),
  );
}

function filesWrittenAtBoot(v1alpha1: Value | undefined): Value {
  const files = valueAt(v1alpha1, ["machine", "files"]) ?? [];
  return isList(files) ? files.filter((file) => valueAt(file, ["path"]) !== CRI_CUSTOMIZATION_FILE) : files;
}

/** Talos loads a new module at once, but never unloads one, so a removal or new parameters wait. */
function changedModules(before: Config, after: Config): string[] {
  const wanted = new Map(kernelModules(after).map((module) => [module.name, module]));
  const places = kernelModules(before).flatMap((loaded) => {
    const module = wanted.get(loaded.name);
    return module && !differ(loaded.parameters, module.parameters) ? [] : [(module ?? loaded).place];
  });
  return [...new Set(places)];
}

function kernelModules(config: Config) {
  return config.flatMap((document) => {
    const isOwnDocument = documentKind(document) === "KernelModuleConfig";
    const modules = isOwnDocument ? [document] : valueAt(document, ["machine", "kernel", "modules"]);
    return (isList(modules) ? modules : []).map((module) => ({
      name: valueAt(module, ["name"]),
      parameters: valueAt(module, ["parameters"]) ?? [],
      place: isOwnDocument ? documentId(document) : "machine.kernel.modules",
    }));
  });
}
