// The form, meaning and default of each render option. The checks, the schemas and the reference are built from these.
import { isIP } from "node:net";
import { memoize } from "../core/memoize";
import {
  anything,
  described,
  either,
  flag,
  integer,
  listOf,
  number,
  object,
  oneOf,
  text,
  textThat,
  withDefault,
  withDefaultNote,
  type Shape,
} from "../core/shape";
import type { Value } from "../core/value";
import { tryParseVersion } from "../core/version";
import { DEFAULTS } from "./generate/settings";
import { hostOf } from "./generate/v1alpha1";
import type { GenerateOptions, RenderOptions } from "./options";

const atLeastOne = (item: Shape): Shape => ({ type: "list", item, isNeverEmpty: true });
const named = (value: Shape): Shape => ({ type: "map", value, needsKeys: true });

const word = textThat((value) => /^\S+$/.test(value), "a string without spaces");
const wordOrEmpty = textThat((value) => !/\s/.test(value), "a string without spaces");
const isUrl = (value: string) => /^https?:\/\/[^\s/?#]\S*$/i.test(value) && URL.canParse(value);
const url = textThat(isUrl, "an http:// or https:// URL");

const talosRelease = textThat(
  (value) => !!tryParseVersion(value)?.major,
  'a Talos release such as "v1.12" or "v1.12.6"',
);

const kubernetesRelease = textThat(
  (value) => tryParseVersion(value)?.patch !== undefined && !value.includes("+"),
  'a full version such as "1.36.1"',
);

const subnet = textThat((value) => {
  const [, address = "", bits] = /^([^%/]+)\/(0|[1-9]\d*)$/.exec(value) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}, "a subnet such as 10.244.0.0/16");

const isEndpoint = memoize(
  (value) => value.startsWith("https://") && isUrl(value) && !!hostOf(value) && new URL(value).port !== "0",
);

function mendedEndpoint(given: string): string {
  const rest = given.replace(/^\w+:\/\//, "");
  const address = isIP(rest) === 6 ? `[${rest}]` : rest;
  const mended = `https://${address}${/:\d+\/?$/.test(address) ? "" : ":6443"}`;
  const isSound = /^[\w.:[\]-]+$/.test(address) && mended !== given && isUrl(mended);
  return isSound ? mended : "https://192.0.2.10:6443";
}

const endpoint: Shape = {
  type: "string",
  rule: {
    test: isEndpoint,
    expected: "an https:// URL with a host and a valid port",
    fix: (given) => `write it like ${mendedEndpoint(given)}`,
  },
};

/** An option whose absence is the same as one value. */
const option = (description: string, value: Value, shape: Shape) => described(description, withDefault(value, shape));
/** An option whose absence no one value stands for. */
const noted = (description: string, note: string, shape: Shape) => described(description, withDefaultNote(note, shape));
const needed = (description: string, shape: Shape) =>
  described(`${description} Required, unless \`data\` is given.`, shape);

/** What shapes the generated config. None of it applies to `data`. */
export const GENERATE_FIELDS: Readonly<Record<keyof GenerateOptions, Shape>> = {
  installDisk: option("The disk that Talos installs to. Empty leaves it out.", DEFAULTS.installDisk, text),
  installImage: noted("The installer image. Empty leaves it out.", "the stock installer of `osVersion`", wordOrEmpty),
  kernelArgs: option(
    "Extra kernel arguments, for contracts up to v1.13. Later ones take them from the image.",
    [],
    listOf(textThat(Boolean, "a kernel argument")),
  ),
  additionalSans: option(
    "More names and addresses for the certificates of the Talos API and the API server.",
    [],
    listOf(word),
  ),
  dnsDomain: option("Kubernetes' DNS domain.", DEFAULTS.dnsDomain, word),
  podSubnets: option("The subnets that pods get their addresses from.", DEFAULTS.podSubnets, atLeastOne(subnet)),
  serviceSubnets: option(
    "The subnets that Services get their addresses from.",
    DEFAULTS.serviceSubnets,
    atLeastOne(subnet),
  ),
  // Given as 6443, the port is written into the config.
  apiServerPort: noted("The port that the API server listens on, on each control plane.", "6443", integer(1, 65535)),
  cni: option(
    "Talos's own Flannel, no CNI, or the URLs of the manifests that install another one.",
    DEFAULTS.cni,
    either(
      oneOf("flannel", "none"),
      object({ urls: described("The URLs of the CNI's manifests.", atLeastOne(url)) }, "urls"),
    ),
  ),
  allowSchedulingOnControlPlanes: option("Lets ordinary pods run on control planes.", false, flag),
  registryMirrors: option(
    'Mirror URLs by registry host, such as `{ "docker.io": ["https://mirror.example.com"] }`.',
    {},
    named(either(url, atLeastOne(url))),
  ),
  sysctls: option("Kernel parameters.", {}, named(either(text, number))),
  kubespan: option("Joins the nodes in a WireGuard mesh. Needs `clusterDiscovery`.", false, flag),
  clusterDiscovery: option(
    "Lets nodes find each other through the discovery service.",
    DEFAULTS.clusterDiscovery,
    flag,
  ),
  persist: option("Keeps the config across reboots. Current Talos releases refuse `false`.", DEFAULTS.persist, flag),
};

const patches = (description: string) => option(description, [], listOf(anything));

/** All that decides one machine's config. A bundle, a config and a patch are checked by their own readers. */
export const RENDER_FIELDS: Readonly<Record<keyof RenderOptions, Shape>> = {
  secrets: needed("The cluster's secrets bundle.", { ...anything, secret: true }),
  clusterName: needed(
    "The cluster's name.",
    textThat((value) => value.trim() !== "", "a name"),
  ),
  clusterEndpoint: needed("The Kubernetes API's URL, such as `https://192.0.2.10:6443`.", endpoint),
  machineType: needed("The machine's role. `init` is deprecated.", oneOf("controlplane", "worker", "init")),
  talosVersion: described("The config contract, as in `talosctl gen config --talos-version`. Required.", talosRelease),
  osVersion: noted(
    "The release on the machine. It picks the default installer image, and decides which fields and kinds exist and how they merge.",
    "`talosVersion`",
    talosRelease,
  ),
  kubernetesVersion: needed("A full version of Kubernetes, such as `1.36.1`.", kubernetesRelease),
  hostname: noted("A static hostname, written in the form that the contract uses.", "Talos picks one", wordOrEmpty),
  ...GENERATE_FIELDS,
  data: noted("A whole config to start from, as YAML text or as documents.", "a generated config", {
    ...anything,
    secret: true,
  }),
  patches: patches("Patches of the config, applied in order."),
  controlPlanePatches: patches("Applied after `patches`, to control planes only."),
  workerPatches: patches("Applied after `patches`, to workers only."),
  mode: option("The kind of platform to validate for.", "metal", oneOf("metal", "cloud", "container")),
  strict: option("Makes Talos's warnings errors.", false, flag),
  validate: option("Checks the result as Talos would, and for configs known to break a node.", true, flag),
  translate: option(
    "Rewrites patches of v1alpha1 fields into the documents that the contract has in their place.",
    false,
    flag,
  ),
  allowUnknownVersion: option(
    "Accepts an `osVersion` newer than this package knows. Unknown kinds and fields pass through.",
    false,
    flag,
  ),
};

/** Required beside `talosVersion`, unless `data` is given. */
export const NEEDED_TO_GENERATE = [
  "secrets",
  "clusterName",
  "clusterEndpoint",
  "machineType",
  "kubernetesVersion",
] as const;
