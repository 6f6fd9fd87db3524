import { isIP } from "node:net";
import { getOwn, isList, isMapping } from "../core/value";
import { hostOf } from "./generate/v1alpha1";
import { memoize } from "../core/memoize";
import type { GenerateOptions, RenderOptions } from "./options";
import { formatPath, type Path, type ProblemFields } from "../core/problem";
import { bundleProblems } from "./secrets";
import { nearest } from "../core/suggest";
import { isUnknown } from "../core/unknown";
import { tryParseVersion } from "../core/version";

/** All that is wrong with a value that is set and known. */
type Check = (value: unknown, path: Path) => ProblemFields[];

const problem = (path: Path, message: string, fix?: string): ProblemFields[] => [
  { path: formatPath(path), message, fix },
];

const apply = (check: Check, value: unknown, path: Path) => (isUnknown(value) ? [] : check(value, path));

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (isList(value)) return "a list";
  return isMapping(value) ? "an object" : String(value);
}

/** `expected` completes "must be …". */
const rule =
  (expected: string, test: (value: unknown) => boolean): Check =>
  (value, path) =>
    test(value) ? [] : problem(path, `must be ${expected}, not ${describe(value)}`);

const text = (expected: string, test: (value: string) => boolean) =>
  rule(expected, (value) => typeof value === "string" && test(value));

const oneOf = (...words: string[]) => text(`one of ${words.join(", ")}`, (value) => words.includes(value));

const listOf =
  (item: Check, least = 0): Check =>
  (value, path) => {
    if (!isList(value)) return problem(path, `must be a list, not ${describe(value)}`);
    if (value.length < least) return problem(path, "must not be empty");
    return Array.from(value).flatMap((child, index) => apply(item, child, [...path, index]));
  };

const mapOf =
  (entry: Check): Check =>
  (value, path) => {
    if (!isMapping(value)) return problem(path, `must be an object, not ${describe(value)}`);
    return Object.entries(value).flatMap(([key, child]) =>
      key === "" ? problem(path, "has an empty key") : apply(entry, child, [...path, key]),
    );
  };

const flag = rule("true or false", (value) => typeof value === "boolean");
const word = text("a string without spaces", (value) => /^\S+$/.test(value));
const wordOrEmpty = text("a string without spaces", (value) => !/\s/.test(value));
const isUrl = (value: string) => /^https?:\/\/[^\s/?#]\S*$/i.test(value) && URL.canParse(value);
const url = text("an http:// or https:// URL", isUrl);
const isPort = (value: unknown) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 65535;
const talosRelease = text('a Talos release such as "v1.12" or "v1.12.6"', (value) => !!tryParseVersion(value)?.major);

const subnet = text("a subnet such as 10.244.0.0/16", (value) => {
  const [, address = "", bits] = /^([^%/]+)\/(0|[1-9]\d*)$/.exec(value) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
});

const isEndpoint = memoize(
  (text) => text.startsWith("https://") && isUrl(text) && hostOf(text) && new URL(text).port !== "0",
);

const endpoint: Check = (value, path) => {
  const given = typeof value === "string" ? value : "";
  if (isEndpoint(given)) return [];
  const rest = given.replace(/^\w+:\/\//, "");
  const address = isIP(rest) === 6 ? `[${rest}]` : rest;
  const mended = `https://${address}${/:\d+\/?$/.test(address) ? "" : ":6443"}`;
  const example = /^[\w.:[\]-]+\/?$/.test(address) && mended !== given && isUrl(mended) && !address.endsWith("/");
  const fix = `write it like ${example ? mended : "https://192.0.2.10:6443"}`;
  return problem(path, `must be an https:// URL with a host and a valid port, not ${describe(value)}`, fix);
};

const cni: Check = (value, path) => {
  if (value === "flannel" || value === "none") return [];
  if (isMapping(value) && Object.keys(value).join() === "urls") {
    return apply(listOf(url, 1), value.urls, [...path, "urls"]);
  }
  return problem(path, `must be "flannel", "none" or { urls: […] }, not ${describe(value)}`);
};

/** The value is left out of the message, as it may hold anything. */
const patchList: Check = (value, path) => (isList(value) ? [] : problem(path, "must be a list of patches"));

const secrets: Check = (value, path) =>
  isMapping(value)
    ? bundleProblems(value, path)
    : problem(path, "must be a secrets bundle", "pass the result of generateSecrets or parseSecrets");

const GENERATE_CHECKS: Record<keyof GenerateOptions, Check> = {
  installDisk: text("a path such as /dev/sda", () => true),
  installImage: wordOrEmpty,
  kernelArgs: listOf(text("a kernel argument", Boolean)),
  additionalSans: listOf(word),
  dnsDomain: word,
  podSubnets: listOf(subnet, 1),
  serviceSubnets: listOf(subnet, 1),
  apiServerPort: rule("a port from 1 to 65535", isPort),
  cni,
  allowSchedulingOnControlPlanes: flag,
  registryMirrors: mapOf((value, path) => (typeof value === "string" ? url : listOf(url, 1))(value, path)),
  sysctls: mapOf(rule("a string or a number", (value) => typeof value === "string" || Number.isFinite(value))),
  kubespan: flag,
  clusterDiscovery: flag,
  persist: flag,
};

const CHECKS: Record<keyof RenderOptions, Check> = {
  ...GENERATE_CHECKS,
  secrets,
  clusterName: text("a name", (value) => value.trim() !== ""),
  clusterEndpoint: endpoint,
  machineType: oneOf("controlplane", "worker", "init"),
  talosVersion: talosRelease,
  osVersion: talosRelease,
  kubernetesVersion: text(
    'a full version such as "1.36.1"',
    (value) => tryParseVersion(value)?.patch !== undefined && !value.includes("+"),
  ),
  hostname: wordOrEmpty,
  data: (value, path) =>
    typeof value === "string" || typeof value === "object" ? [] : problem(path, "must be YAML text or documents"),
  patches: patchList,
  controlPlanePatches: patchList,
  workerPatches: patchList,
  mode: oneOf("metal", "cloud", "container"),
  strict: flag,
  validate: flag,
  translate: flag,
  allowUnknownVersion: flag,
};

export const GENERATE_OPTIONS = Object.keys(GENERATE_CHECKS) as (keyof GenerateOptions)[];

const NEEDED_TO_GENERATE = ["secrets", "clusterName", "clusterEndpoint", "machineType", "kubernetesVersion"];

/** What talosctl and the Terraform provider call our options. */
const OTHER_NAMES: Record<string, keyof RenderOptions> = {
  configPatch: "patches",
  configPatches: "patches",
  configPatchControlPlane: "controlPlanePatches",
  configPatchWorker: "workerPatches",
  machineSecrets: "secrets",
  withSecrets: "secrets",
  endpoint: "clusterEndpoint",
  type: "machineType",
  certSANs: "additionalSans",
  extraKernelArgs: "kernelArgs",
};

/** Every unknown, missing or ill-formed option. One that is `null` or `undefined` counts as not given. */
export function optionProblems(options: unknown): ProblemFields[] {
  if (!isMapping(options)) return [{ message: "the options must be an object" }];
  const given = (name: string) => options[name] !== undefined && options[name] !== null;
  const required = ["talosVersion", ...(given("data") ? [] : NEEDED_TO_GENERATE)];
  const problems = required.filter((name) => !given(name)).flatMap((name) => problem([name], "is required"));
  for (const name of Object.keys(options).filter(given)) {
    const check = getOwn<Check>(CHECKS, name);
    if (check) problems.push(...apply(check, options[name], [name]));
    else problems.push(...problem([name], "is not an option", suggestion(name)));
  }
  return problems;
}

function suggestion(name: string): string | undefined {
  if (/^(with)?(docs|examples)$/i.test(name)) return "remove it, as a rendered config has no comments";
  const meant = getOwn(OTHER_NAMES, name) ?? nearest(name.replace(/^with/, ""), Object.keys(CHECKS));
  return meant && `did you mean "${meant}"?`;
}
