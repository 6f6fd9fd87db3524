import { ConfigError, formatPath, type Path, Problem, messageOf } from "../core/problem";
import {
  anything,
  conform,
  described,
  integer,
  listOf,
  object,
  oneOf,
  type Shape,
  text,
  textThat,
  withDefaultNote,
} from "../core/shape";
import { hasUnknown, isUnknown } from "../core/unknown";
import { nodeAt, readYaml } from "../config/yaml";
import { checkCloudConfig, type CloudConfig, type Findings } from "./cloud-config";
import { parseRange, parseRanges, type Range } from "./decisions/ip";
import { clusterPools, type MaskSizes } from "./decisions/pools";
import { chooseControllers, type ControllerName } from "./names";

/** The upstream controller manager's flags, in camel case. */
export interface ControllerOptions extends MaskSizes {
  /**
   * Any of `cloud-node`, `cloud-node-lifecycle`, `node-ipam` and `node-csr-approval`, or upstream's other names for
   * them. Default: `cloud-node` and `node-csr-approval`.
   */
  controllers?: string[];
  /** The cluster's name and the node transformations, typed or as the text of a `ccm-config.yaml`. Default: none. */
  cloudConfig?: CloudConfig | string;
  /** `CloudAllocator` takes IPv6 blocks from each machine's own public network. Default: `RangeAllocator`. */
  cidrAllocatorType?: "RangeAllocator" | "CloudAllocator";
  /** The pod ranges: one, or one of each IP family. Default: the pod subnets in the control plane's config. */
  clusterCidr?: string[];
  /** Ranges that no Node gets, besides the service subnets that the cluster itself reports. Default: none. */
  serviceClusterIpRange?: string[];
}

export interface ControllerSettings extends MaskSizes {
  readonly controllers: readonly ControllerName[];
  readonly config: CloudConfig;
  readonly cloudAllocator: boolean;
  readonly podRanges?: readonly Range[];
  readonly serviceRanges: readonly Range[];
}

export interface SettingsContext {
  /** Who runs them: the upstream controller manager, or we, with or without a talosconfig. */
  readonly runner: "upstream" | "with-talos" | "without-talos";
  /** How the user spells an option. Default: as it is. */
  readonly spell?: (option: string) => string;
  /** The cloud config's file. */
  readonly configName?: string;
  /** Holds when the cloud config names no cluster. */
  readonly clusterName?: string;
}

const DEFAULT_CONTROLLERS = ["cloud-node", "node-csr-approval"];
const CIDRS = listOf(textThat((cidr) => parseRange(cidr) !== undefined, "a CIDR, such as 10.244.0.0/16"));
const noted = (description: string, note: string, shape: Shape) => described(description, withDefaultNote(note, shape));
const IPAM_FIELDS = {
  cidrAllocatorType: noted(
    "CloudAllocator takes IPv6 blocks from each machine's own public network.",
    "RangeAllocator",
    oneOf("RangeAllocator", "CloudAllocator"),
  ),
  clusterCidr: noted("The pod ranges: one, or one of each IP family.", "the control plane's pod subnets", CIDRS),
  nodeCidrMaskSize: described(
    "The prefix length of each Node's block, in a single-stack cluster. Default: that of the block's IP family.",
    integer(1, 128),
  ),
  nodeCidrMaskSizeIpv4: noted("The prefix length of each Node's IPv4 block.", "24", integer(1, 32)),
  nodeCidrMaskSizeIpv6: noted("The prefix length of each Node's IPv6 block.", "80", integer(1, 128)),
};
export const CONTROLLER_FIELDS = {
  controllers: noted(
    "Any of cloud-node, cloud-node-lifecycle, node-ipam and node-csr-approval.",
    DEFAULT_CONTROLLERS.join(" and "),
    listOf(text),
  ),
  cloudConfig: described(
    "The cluster's name and the node transformations, or the text of a ccm-config.yaml. Default: none.",
    anything,
  ),
  serviceClusterIpRange: described(
    "Ranges that no Node gets, besides the cluster's own service subnets. Default: none.",
    CIDRS,
  ),
  ...IPAM_FIELDS,
};

export const CONTROLLER_OPTIONS = Object.keys(CONTROLLER_FIELDS);

/** Throws a ConfigError with all that is wrong. Where a preview does not know an option, the result is only partial. */
export function readSettings(
  given: unknown,
  context: SettingsContext,
): { settings: ControllerSettings; warnings: Problem[] } {
  const { runner, spell = (option) => option } = context;
  const findings: Findings = { errors: [], warnings: [] };
  const report = ([option, ...rest]: Path, message: string, fix?: string) =>
    void findings.errors.push({
      path: option ? formatPath([spell(String(option)), ...rest]) : undefined,
      message,
      fix,
    });

  const options = conform(given, object(CONTROLLER_FIELDS), [], { report }) as ControllerOptions;
  const { cloudConfig, controllers: list = DEFAULT_CONTROLLERS, clusterCidr, ...rest } = options;
  const isSound = findings.errors.length === 0;
  const controllers = hasUnknown(list) ? [] : chooseControllers(list, (...args) => report(["controllers"], ...args));
  const config = readCloudConfig(cloudConfig, context, findings);
  const clusterName = config.global?.clusterName || context.clusterName;
  const settings: ControllerSettings = {
    ...rest,
    controllers,
    config: clusterName ? { ...config, global: { ...config.global, clusterName } } : config,
    cloudAllocator: options.cidrAllocatorType === "CloudAllocator",
    podRanges: knownRanges(clusterCidr),
    serviceRanges: knownRanges(options.serviceClusterIpRange) ?? [],
  };

  const allocates = controllers.includes("node-ipam");
  if (allocates && isSound && settings.podRanges && !hasUnknown(rest)) {
    try {
      clusterPools(settings.podRanges, settings);
    } catch (error) {
      report(["clusterCidr"], messageOf(error));
    }
  }
  const unused = Object.keys(IPAM_FIELDS).find((option) => option in options);
  if (unused && !allocates && controllers.length > 0) {
    findings.warnings.push({ path: spell(unused), message: "has no effect without the controller node-ipam" });
  }
  if (runner === "without-talos") {
    const needs = (what: string, fix?: string) => report(["talosconfig"], `is needed for ${what}`, fix);
    if (controllers.includes("cloud-node")) needs("cloud-node, which asks Talos about each machine");
    if (allocates && settings.cloudAllocator) needs("the CloudAllocator, which asks Talos for each machine's network");
    else if (allocates && !clusterCidr) needs("node-ipam to learn the pod ranges", `or give ${spell("clusterCidr")}`);
  }
  if (findings.errors.length > 0) throw new ConfigError(findings.errors);
  return { settings, warnings: findings.warnings.map((warning) => new Problem(warning)) };
}

function knownRanges(texts: readonly string[] | undefined): Range[] | undefined {
  return texts && !hasUnknown(texts) ? parseRanges(texts) : undefined;
}

function readCloudConfig(given: unknown, { runner, configName }: SettingsContext, findings: Findings): CloudConfig {
  if (given === undefined || isUnknown(given)) return {};
  const name = configName ?? "cloudConfig";
  const upstream = runner === "upstream";
  if (typeof given !== "string") return checkCloudConfig(given, { upstream, locate: () => ({ name }) }, findings);

  const [document, second] = readYaml(given, name);
  if (second) findings.errors.push({ source: second.locate([]), message: "a cloud config is one YAML document" });
  if (!document) return {};
  const spelling = (path: Path) => {
    const node = nodeAt(document.root, path);
    return node?.kind === "scalar" ? node.text : undefined;
  };
  return checkCloudConfig(document.data, { upstream, spelling, locate: (path) => document.locate(path) }, findings);
}
