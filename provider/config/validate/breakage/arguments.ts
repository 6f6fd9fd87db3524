import { parseDuration } from "../../../core/duration";
import type { Field } from "../field";
import type { Effective } from "./effective";
import { parseBool, type Program, type ProgramName, valuesOf } from "./programs";
import { Table } from "./table";
import * as flags from "./tables/flags";
import { lookUp } from "./unknown-name";

/**
 * The arguments that Talos refuses to merge into its own. `name@A-B` is denied from Talos 1.A to 1.B, and
 * `name@document` or `name@classic` only in that form of the config.
 */
const DENIED: Readonly<Record<ProgramName, string>> = {
  kubelet: "bootstrap-kubeconfig kubeconfig container-runtime container-runtime-endpoint config cert-dir",
  "kube-apiserver": `etcd-servers client-ca-file requestheader-client-ca-file proxy-client-cert-file
    proxy-client-key-file encryption-provider-config etcd-cafile etcd-certfile etcd-keyfile kubelet-client-certificate
    kubelet-client-key service-account-key-file service-account-signing-key-file tls-cert-file tls-private-key-file
    authorization-config@9- tls-min-version@14-`,
  "kube-controller-manager": `cluster-signing-cert-file cluster-signing-key-file authentication-kubeconfig
    authorization-kubeconfig root-ca-file service-account-private-key-file`,
  "kube-scheduler": "kubeconfig authentication-kubeconfig authorization-kubeconfig config@6-",
  "kube-proxy": "kubeconfig@classic config@document",
  etcd: `name auto-tls peer-auto-tls data-dir listen-peer-urls listen-client-urls client-cert-auth cert-file key-file
    trusted-ca-file peer-client-cert-auth peer-cert-file peer-key-file peer-trusted-ca-file
    experimental-initial-corrupt-check@0-13 experimental-watch-progress-notify-interval@2-13
    experimental-compact-hash-check-enabled@3-13 listen-client-http-urls@14- feature-gates@14-
    watch-progress-notify-interval@14- tls-min-version@14-`,
};

/** Where the config has a place of its own for what a denied argument says. */
const INSTEAD: Readonly<Record<string, string>> = {
  "etcd listen-client-urls": "cluster.etcd.listenSubnets",
  "etcd listen-peer-urls": "cluster.etcd.listenSubnets",
  "kube-apiserver authorization-config": "cluster.apiServer.authorizationConfig, or KubeAuthorizerConfig from 1.14",
  "kube-apiserver encryption-provider-config": "KubeEtcdEncryptionConfig, from Talos 1.14",
  "kube-scheduler config": "the scheduler's config field",
  "kube-proxy config": "the document's config field",
  "kubelet config": "machine.kubelet.extraConfig, or KubeletConfig's config from 1.14",
};

const FLAGS: Readonly<Record<ProgramName, Table>> = {
  kubelet: new Table(flags.KUBELET),
  "kube-apiserver": new Table(flags.KUBE_APISERVER),
  "kube-controller-manager": new Table(flags.KUBE_CONTROLLER_MANAGER),
  "kube-scheduler": new Table(flags.KUBE_SCHEDULER),
  "kube-proxy": new Table(flags.KUBE_PROXY),
  etcd: new Table(flags.ETCD),
};

const VALUES: Readonly<Record<string, { accepts: (text: string) => boolean; what: string }>> = {
  bool: { accepts: (text) => parseBool(text) !== undefined, what: "true or false" },
  int: { accepts: (text) => /^[-+]?(\d[\d_]*|0[xob][\da-f_]+)$/i.test(text), what: "a whole number" },
  float: { accepts: (text) => text !== "" && !Number.isNaN(Number(text)), what: "a number" },
  duration: { accepts: (text) => parseDuration(text) !== undefined, what: "a duration with a unit, such as 90s or 2h" },
};

/** Arguments that Talos denies, flags that the program lacks, and values that it cannot read. */
export function checkArguments({ context, programs }: Effective): void {
  for (const program of Object.values(programs)) {
    for (const argument of program.args.entries) {
      if (argument.unknown) continue;
      const key = String(argument.key);
      if (isDenied(program, key, context.os.minor)) {
        const instead = INSTEAD[`${program.name} ${key}`];
        argument.error(
          `Talos does not allow the argument ${key}, and does not start ${program.name} with it`,
          instead ? `remove it, and use ${instead}` : "remove it: Talos sets this flag itself",
        );
      } else if (key.startsWith("-")) {
        argument.error(`Talos adds the dashes itself, so ${program.name} cannot read this flag`, "leave them out");
      } else {
        checkFlag(program, argument);
      }
    }
  }
}

export function isDenied(program: Program, key: string, talosMinor: number): boolean {
  if (!DENIED[program.name].includes(key)) return false;
  const entry = DENIED[program.name].split(/\s+/).find((word) => word.split("@")[0] === key);
  if (entry === undefined) return false;
  const [, when = "-"] = entry.split("@");
  if (!when.includes("-")) return program.isDocument === (when === "document");
  const [first, last] = when.split("-");
  return talosMinor >= Number(first) && talosMinor <= Number(last || Infinity);
}

function checkFlag(program: Program, argument: Field): void {
  const flag = program.flagOf(argument);
  const expected = VALUES[lookUp(FLAGS[program.name], program, "flag", flag, argument) ?? ""];
  if (!expected || String(argument.key).includes("=")) return;
  for (const value of valuesOf(argument)) {
    // The kubelet fills in $(NAME) from a pod's environment.
    if (value.text === undefined || value.text.includes("$(") || expected.accepts(value.text)) continue;
    value.error(`${program.name} cannot read the value of ${flag}, and does not start`, `give ${expected.what}`);
  }
}
