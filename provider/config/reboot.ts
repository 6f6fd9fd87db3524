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
  /**
   * A boot does not put these into effect: only the installer reads them. An upgrade brings in the kernel's
   * arguments. The disk and the volumes of an installed system never change without a reset.
   */
  readonly waitsForInstall: string[];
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

/** A document, and a dotted path in it. `*` is every key, and `Kind/*` every document that both configs have. */
type Fields = readonly (readonly [document: string, ...paths: string[]])[];

/** What only the boot sequence, or a service as it starts, reads. A controller follows everything else. */
const READ_AT_BOOT: Fields = [
  [V1ALPHA1, "machine.type", "machine.env", "machine.disks", "machine.systemDiskEncryption"],
  [V1ALPHA1, "machine.features.diskQuotaSupport", "cluster.etcd.*"],
  ["EnvironmentConfig", "variables"],
  ["SecurityProfileConfig", "workloadIsolation"],
  // A volume's keys are brought up to date when it is opened, and quotas are an option of its mount.
  ["VolumeConfig/STATE", "encryption"],
  ["VolumeConfig/EPHEMERAL", "encryption"],
  ["VolumeConfig/*", "encryption"],
  ["UserVolumeConfig/*", "encryption", "filesystem.projectQuotaSupport"],
  ["RawVolumeConfig/*", "encryption"],
  ["SwapVolumeConfig/*", "encryption"],
];

/** Talos's own pulls use a new login at once, but those of pods only once the container runtime has restarted. */
const READ_BY_CONTAINER_RUNTIME: Fields = [[V1ALPHA1, "machine.registries.config.*.auth"]];

/** The installer's image is not among these: it has a step of its own, the upgrade. */
const READ_BY_INSTALLER: Fields = [
  [V1ALPHA1, "machine.install.disk", "machine.install.diskSelector", "machine.install.wipe"],
  [V1ALPHA1, "machine.install.extraKernelArgs", "machine.install.grubUseUKICmdline"],
  [V1ALPHA1, "machine.install.extensions", "machine.install.legacyBIOSSupport"],
  ["UnattendedInstallConfig", "provisioning.diskSelector", "provisioning.wipe"],
  // These are read when the partition is made.
  ["VolumeConfig/EPHEMERAL", "provisioning", "filesystem"],
  ["VolumeConfig/*", "provisioning", "filesystem"],
];

/** The one entry of `machine.files` that is not written like the others: it customises the container runtime. */
export const CRI_CUSTOMIZATION_FILE = "/etc/cri/conf.d/20-customization.part";

/** What applying `after` over `before` takes. A value that is not known yet counts as changed. */
export function forecastReboot(before: Config, after: Config, osVersion: Version): RebootForecast {
  const [old, next] = [findDocument(before, V1ALPHA1), findDocument(after, V1ALPHA1)];
  const reboot = releaseOf(osVersion).appliesWithoutReboot ? [] : changesNeedingReboot(old, next, "", osVersion);
  const waitsForInstall = changedFields(before, after, READ_BY_INSTALLER);
  if (reboot.length > 0) return { reboot, waitsForBoot: [], waitsForInstall };

  const waitsForBoot = [
    ...(differ(filesWrittenAtBoot(old), filesWrittenAtBoot(next)) ? ["machine.files"] : []),
    ...changedFields(before, after, READ_AT_BOOT),
    ...changedModules(before, after),
    ...(releaseOf(osVersion).restartsContainerRuntime ? [] : changedLogins(before, after)),
  ];
  return { reboot, waitsForBoot, waitsForInstall };
}

function changedFields(before: Config, after: Config, fields: Fields): string[] {
  const idsOf = (pattern: string) => {
    if (!pattern.endsWith("/*")) return [pattern];
    return after.map(documentId).filter((id) => id.startsWith(pattern.slice(0, -1)) && findDocument(before, id));
  };
  const changed = fields.flatMap(([pattern, ...paths]) =>
    idsOf(pattern).flatMap((id) =>
      paths
        .flatMap((path) => changedPaths(findDocument(before, id), findDocument(after, id), path.split(".")))
        .map((path) => (id === V1ALPHA1 ? formatPath(path) : `${id} ${formatPath(path)}`)),
    ),
  );
  return [...new Set(changed)];
}

function changedPaths(old: Value | undefined, next: Value | undefined, [step, ...deeper]: string[]): Path[] {
  // Talos writes some fields that are off as `false`, and leaves out others.
  if (step === undefined) return differ(old || null, next || null) ? [[]] : [];
  const keys = step === "*" ? [old, next].flatMap((side) => (isMapping(side) ? Object.keys(side) : [])) : [step];
  return [...new Set(keys)].flatMap((key) =>
    changedPaths(valueAt(old, [key]), valueAt(next, [key]), deeper).map((path) => [key, ...path]),
  );
}

function changedLogins(before: Config, after: Config): string[] {
  const documents = [...before, ...after].filter((document) => documentKind(document) === "RegistryAuthConfig");
  const ids = [...new Set(documents.map(documentId))];
  return [
    ...changedFields(before, after, READ_BY_CONTAINER_RUNTIME),
    ...ids.filter((id) => differ(findDocument(before, id), findDocument(after, id))),
  ];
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
