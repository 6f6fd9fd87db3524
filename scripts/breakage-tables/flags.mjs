import { spawnSync } from "node:child_process";
import path from "node:path";
import { KUBERNETES_MINORS, kubernetesPath, moduleFolder, program, PROGRAM_VERSIONS, readGo } from "./sources.mjs";

const COMMON = ["logs", "version/verflag", "cli/globalflag"].map((folder) => `component-base/${folder}`);
const SERVER = ["metrics/options.go", "metrics/api", "compatibility", "featuregate"].map(
  (at) => `component-base/${at}`,
);
const DELEGATING = ["serving", "authentication", "authorization"].map((of) => `apiserver/pkg/server/options/${of}.go`);

/** Where each program declares its flags. */
export const FLAG_SOURCES = {
  "kube-apiserver": [
    "kubernetes/cmd/kube-apiserver",
    "kubernetes/pkg/controlplane/apiserver/options",
    "kubernetes/pkg/kubeapiserver/options",
    "apiserver/pkg/server/options",
    ...SERVER,
  ],
  "kube-controller-manager": [
    "kubernetes/cmd/kube-controller-manager",
    "controller-manager/options",
    "controller-manager/pkg/leadermigration/options",
    "cloud-provider/options",
    "component-base/config/options",
    ...DELEGATING,
    ...SERVER,
  ],
  "kube-scheduler": ["kubernetes/cmd/kube-scheduler", "component-base/config/options", ...DELEGATING, ...SERVER],
  "kube-proxy": ["kubernetes/cmd/kube-proxy", "component-base/featuregate"],
  kubelet: ["kubernetes/cmd/kubelet", "kubernetes/pkg/kubelet/config/flags.go"],
};

const DECLARATION =
  /\.(\w*)VarP?\(\s*(?:[^"\n]|\([^()\n]*\))+?,\s*"([a-z][\w.-]*)",|\b(?:fs|flags)\.(Bool|String|Int|Duration)P?\("([\w-]+)",|[rR]egister\w*\(\w+, (?:\w+, )?"([\w-]+)"/g;
const HIDDEN = /\.(?:MarkHidden|MarkDeprecated|Lookup)\("([\w-]+)"/g;

/** The types whose values we check. */
function typeOf(name = "bool") {
  const type = name.toLowerCase().replace(/^u?(int|float)\d*$/, "$1");
  return ["bool", "int", "float", "duration"].includes(type) ? type : "";
}

function declaredIn(source) {
  const flags = [...source.matchAll(DECLARATION)].map(([, type, name, plainType, plainName, borrowed]) => [
    (name ?? plainName ?? borrowed).replaceAll("_", "-"),
    typeOf(type ?? plainType ?? ""),
  ]);
  return new Map(flags);
}

export const sourceOf = (name, minor) =>
  [...FLAG_SOURCES[name], ...COMMON].map((place) => readGo(kubernetesPath(place, minor))).join("\n");

/** What `--help` lists, and the hidden flags that the program takes too. The last flag keeps it from starting. */
function flagsOfProgram(name, minor) {
  const run = (...args) => spawnSync(program(name, minor), args, { encoding: "utf8" });
  const listed = run("--help").stdout.matchAll(/^(?: {6}| {2}-\w, )--([\w-]+)(?: (\S+))?/gm);
  const flags = new Map([...listed].map(([, flag, type]) => [flag.replaceAll("_", "-"), typeOf(type)]));
  for (const flag of new Set([...sourceOf(name, minor).matchAll(HIDDEN)].map((match) => match[1]))) {
    if (flags.has(flag)) continue;
    if (!run(`--${flag}=0`, "--no-such-flag").stderr.includes(`unknown flag: --${flag}`)) flags.set(flag, "");
  }
  return flags;
}

/** The flags of the release before, with those that the source has since added and dropped. */
export function flagsAfter(previous, name, minor) {
  const source = sourceOf(name, minor);
  const [before, after] = [declaredIn(sourceOf(name, minor - 1)), declaredIn(source)];
  // A flag's name may also move into a constant, as `cadvisorflags.HousekeepingInterval` did.
  const isNamed = (flag) => new RegExp(`"${flag}"|flags\\.${flag.replaceAll("-", "")}\\)`, "i").test(source);
  const isDropped = (flag) => before.has(flag) && !after.has(flag) && !isNamed(flag);
  const changed = [...after].filter(
    ([flag, type]) => !before.has(flag) || (previous.has(flag) && before.get(flag) !== type),
  );
  return new Map([...[...previous].filter(([flag]) => !isDropped(flag)), ...changed]);
}

/** By minor release, each flag's type. */
export function kubernetesFlags(name) {
  const releases = new Map();
  for (const minor of KUBERNETES_MINORS) {
    const flags = PROGRAM_VERSIONS[minor]
      ? flagsOfProgram(name, minor)
      : flagsAfter(releases.get(minor - 1), name, minor);
    releases.set(minor, flags);
  }
  return releases;
}

export function etcdFlags(minor) {
  const folder = moduleFolder("go.etcd.io/etcd/server/v3", minor);
  const source = readGo(path.join(folder, "embed/config.go")) + readGo(path.join(folder, "etcdmain/config.go"));
  const ignored = [.../ignored = \[\]string\{([^}]*)/.exec(source)[1].matchAll(/"(.+)"/g)].map((match) => match[1]);
  // These give a default in quotes before their name.
  const lists = [...source.matchAll(/fs\.Var\(\s*flags\.\w+\(.*?\),\s*"([\w-]+)",/g)].map((match) => match[1]);
  const gates = source.includes("ServerFeatureGateFlagName") ? ["feature-gates"] : [];
  return new Map([...[...ignored, ...lists, ...gates].map((flag) => [flag, ""]), ...declaredIn(source)]);
}
