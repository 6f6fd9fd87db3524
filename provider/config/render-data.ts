// Options shape only a generated config. Beside `data` they must say what the config says, or they would be ignored.
import type { Path, ProblemFields } from "../core/problem";
import { hasUnknown, isUnknown } from "../core/unknown";
import { equalValues, isList, type Value, valueAt } from "../core/value";
import { formatVersion, NEWEST_TALOS, tryParseVersion, type Version } from "../core/version";
import { kubernetesVersionOfImage } from "./compatibility";
import { type Config, type Document, findDocument, type Target, V1ALPHA1 } from "./document";
import { DEFAULTS } from "./generate/settings";
import type { GenerateOptions, RenderOptions } from "./options";
import type { History } from "./patch";
import { roleOf } from "./render-worker";
import { Translation } from "./translate/translation";

/** The value at a dotted path of v1alpha1, even if a document holds it. */
type Read = (path: string) => Value | undefined;

type Options = Required<GenerateOptions & Pick<RenderOptions, "clusterName" | "clusterEndpoint">>;

const asList = (value: Value | undefined) => (isList(value) ? value : value === undefined ? [] : [value]);
const hasAll = (list: Value | undefined, items: readonly Value[]) => items.every((item) => asList(list).includes(item));
const plainUrl = (url: Value | undefined) => (typeof url === "string" && URL.canParse(url) ? new URL(url).href : url);

const AGREES: { readonly [Name in keyof Options]: (option: Options[Name], read: Read) => boolean } = {
  // Up to 1.7, a worker is not told the name.
  clusterName: (name, read) => name === (read("cluster.clusterName") ?? name),
  clusterEndpoint: (url, read) => plainUrl(url) === plainUrl(read("cluster.controlPlane.endpoint") ?? url),
  installDisk: (disk, read) => disk === read("machine.install.disk"),
  // A config without an image leaves it to the option, which then serves for upgrades.
  installImage: (image, read) => image === (read("machine.install.image") ?? image),
  kernelArgs: (args, read) => hasAll(read("machine.install.extraKernelArgs"), args),
  additionalSans: (names, read) => hasAll(read("machine.certSANs"), names),
  dnsDomain: (domain, read) => domain === (read("cluster.network.dnsDomain") || DEFAULTS.dnsDomain),
  podSubnets: (subnets, read) => equalValues(subnets, read("cluster.network.podSubnets") ?? DEFAULTS.podSubnets),
  serviceSubnets: (subnets, read) =>
    equalValues(subnets, read("cluster.network.serviceSubnets") ?? DEFAULTS.serviceSubnets),
  apiServerPort: (port, read) => port === (read("cluster.controlPlane.localAPIServerPort") ?? 6443),
  cni: (cni, read) =>
    typeof cni === "string"
      ? cni === (read("cluster.network.cni.name") ?? DEFAULTS.cni)
      : [read("cluster.network.cni.urls"), read("cluster.extraManifests")].some((urls) => hasAll(urls, cni.urls)),
  allowSchedulingOnControlPlanes: (allow, read) =>
    allow === (read("cluster.allowSchedulingOnControlPlanes") ?? read("cluster.allowSchedulingOnMasters") ?? false),
  registryMirrors: (mirrors, read) =>
    Object.entries(mirrors).every(([host, urls]) =>
      equalValues(asList(urls), valueAt(read("machine.registries.mirrors"), [host, "endpoints"])),
    ),
  sysctls: (sysctls, read) =>
    Object.entries(sysctls).every(([key, value]) => String(value) === valueAt(read("machine.sysctls"), [key])),
  kubespan: (on, read) => on === (read("machine.network.kubespan.enabled") ?? false),
  clusterDiscovery: (on, read) => on === (read("cluster.discovery.enabled") ?? false),
  persist: (on, read) => on === (read("persist") ?? DEFAULTS.persist),
};

/** They leave no trace in a generated worker's config either. */
const FOR_CONTROL_PLANES = ["apiServerPort", "cni", "allowSchedulingOnControlPlanes"];

/** Where a node may differ from its cluster's option, if a patch says so: in v1alpha1, and in a document. */
type Places = readonly [classic: Path, kind: string, path: Path];

const ENDPOINT: Places = [["cluster", "controlPlane", "endpoint"], "KubeClusterConfig", ["endpoint"]];

const IMAGES: readonly Places[] = [
  [["machine", "kubelet", "image"], "KubeletConfig", ["image"]],
  [["cluster", "apiServer", "image"], "KubeAPIServerConfig", ["image"]],
  [["cluster", "controllerManager", "image"], "KubeControllerManagerConfig", ["image"]],
  [["cluster", "scheduler", "image"], "KubeSchedulerConfig", ["image"]],
  [["cluster", "proxy", "image"], "KubeProxyConfig", ["image"]],
];

/**
 * Marks the options of an inventory's node. There the cluster's name and endpoint also go into the talosconfig and
 * the kubeconfig, so they have an effect even where a node's config has others.
 */
export const OF_INVENTORY = Symbol("options of an inventory's node");

interface PatchedData {
  readonly data: Config;
  readonly config: Config;
  readonly history: History;
  readonly target: Target;
}

/** The options that agree neither with `data` nor with what the patches made of it. */
export function ignoredBesideData(options: RenderOptions, { data, config, history, target }: PatchedData) {
  const [errors, warnings]: [ProblemFields[], ProblemFields[]] = [[], []];
  const names = (Object.keys(AGREES) as (keyof Options)[]).filter((name) => (options[name] ?? "") !== "");
  if (!findDocument(config, V1ALPHA1) || (names.length === 0 && !options.kubernetesVersion))
    return { errors, warnings };
  const views = [data, config].map((each) => new Translation(each, { ...target, contract: NEWEST_TALOS }).view());
  const isWorker = roleOf(config) === "worker";
  const isPatched = ([classic, kind, path]: Places) => history.locate(V1ALPHA1, classic) ?? history.locate(kind, path);

  for (const name of names) {
    if (hasUnknown(options[name]) || (isWorker && FOR_CONTROL_PLANES.includes(name))) continue;
    if (views.some((view) => agrees(name, options[name]!, view))) continue;
    if (name === "clusterEndpoint" && isPatched(ENDPOINT)) continue;
    const fix = "give the value that data has, or change the config with a patch";
    const servesClients = OF_INVENTORY in options && (name === "clusterName" || name === "clusterEndpoint");
    (servesClients ? warnings : errors).push({
      path: name,
      message: "has no effect on data, which says otherwise",
      fix,
    });
  }

  const wanted = tryParseVersion(options.kubernetesVersion);
  const images = IMAGES.slice(0, isWorker ? 1 : undefined).filter((places) => !isPatched(places));
  for (const [path] of wanted ? images : []) {
    const image = valueAt(views[1], path) ?? "";
    if (typeof image !== "string" || hasUnknown(image) || valueAt(views[1], [...path.slice(0, -1), "disabled"]))
      continue;
    const version = kubernetesVersionOfImage(image);
    const [field, isSame] = [path.join("."), version && withoutSuffix(version) === withoutSuffix(wanted!)];
    const fix = "give the version that data has, or set the component's image in data or with a patch";
    const has = version ? `is of ${formatVersion(version)}` : "names no version";
    const problem = { path: "kubernetesVersion", message: `has no effect on data, whose ${field} ${has}`, fix };
    if (!isSame) (version ? errors : warnings).push(problem);
  }
  return { errors, warnings };
}

/** A kubelet's tag may end in `-fat`. */
const withoutSuffix = (version: Version) => formatVersion({ ...version, prerelease: undefined });

/** True also while what it depends on is not known. */
function agrees<Name extends keyof Options>(name: Name, option: Options[Name], view: Document): boolean {
  let isOpen = false;
  const read: Read = (path) => {
    const steps = path.split(".");
    const value = valueAt(view, steps) ?? undefined;
    isOpen ||= hasUnknown(value) || steps.some((_, depth) => isUnknown(valueAt(view, steps.slice(0, depth))));
    return value;
  };
  return AGREES[name](option, read) || isOpen;
}
