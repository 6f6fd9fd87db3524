import type { Context } from "../context";
import { type Field, forEachRepeat } from "../field";
import { isDenied } from "./arguments";
import type { Effective } from "./effective";
import { checkReadable } from "./mounts";
import { type Program, valuesOf } from "./programs";
import { parseQuantity, QUANTITY_FIX } from "./quantity";

type Requests = Readonly<Record<"cpu" | "memory", string>>;

/** The requests and volumes that Talos gives each pod. */
const PODS = [
  { name: "kube-apiserver", requests: { cpu: "200m", memory: "512Mi" }, volumes: ["secrets", "config", "audit"] },
  { name: "kube-controller-manager", requests: { cpu: "50m", memory: "256Mi" }, volumes: ["secrets"] },
  { name: "kube-scheduler", requests: { cpu: "10m", memory: "64Mi" }, volumes: ["secrets", "config"] },
] as const;
const DAEMON_REQUESTS: Requests = { cpu: "100m", memory: "50Mi" };

/** The flags that name a file which the program reads as it starts. */
const FILE_FLAG =
  /-(file|cafile|certfile|keyfile)$|^(authentication-config|authorization-config|kubeconfig|kubelet-certificate-authority)$/;

const REJECTED = "so the kubelet rejects all of the control plane's pods";

/** Control-plane pods that Talos cannot build, that the kubelet rejects, or that lack a file. */
export function checkStaticPods({ context, programs, talos }: Effective): void {
  for (const { name, requests, volumes } of PODS) {
    const program = programs[name];
    if (!program) continue;
    checkResources(program.section.get("resources"), requests);
    checkVolumes(
      program.section.get("extraVolumes"),
      talos.mountsScratchFolders ? [...volumes, "tmp", "run"] : volumes,
    );
    checkFileArguments(program, context);
  }
  for (const daemon of [programs["kube-proxy"]?.section, context.first("KubeFlannelCNIConfig")]) {
    if (daemon) checkResources(daemon.get("resources"), DAEMON_REQUESTS);
  }
}

function checkFileArguments(program: Program, context: Context): void {
  for (const argument of program.args.entries) {
    // The API server's rules go on to read its authentication file.
    if (!FILE_FLAG.test(program.flagOf(argument)) || program.flagOf(argument) === "authentication-config") continue;
    if (isDenied(program, String(argument.key), context.os.minor)) continue;
    for (const path of valuesOf(argument)) checkReadable(path, program, context);
  }
}

function checkResources(resources: Field, defaults: Requests): void {
  if (resources.empty) return;
  for (const resource of ["cpu", "memory"] as const) {
    const [request, limit] = [resources.get("requests", resource), resources.get("limits", resource)];
    const requested = request.absent || request.is("") ? parseQuantity(defaults[resource]) : amountOf(request);
    if (amountOf(limit)! < requested!) {
      const asked = request.absent ? `Talos's default request of ${defaults[resource]}` : "the request";
      limit.error(
        `the ${resource} limit is below ${asked}, so the pod is invalid`,
        "raise it, or lower the request",
        request,
      );
    }
  }
}

function amountOf(quantity: Field): number | undefined {
  if (!quantity.text) return undefined;
  if (typeof quantity.value === "number" && !Number.isInteger(quantity.value)) {
    quantity.advise(`Talos ignores a ${quantity.key} amount that is a fraction without quotes`, "put it in quotes");
    return undefined;
  }
  const amount = parseQuantity(quantity.text);
  if (amount !== undefined && amount >= 0) return amount;
  quantity.error(`the ${quantity.key} amount is not a quantity, so Talos cannot make the pod`, QUANTITY_FIX);
  return undefined;
}

/** Talos names a volume after its mount path. */
const volumeName = ({ text }: Field) => text?.replace(/[/_.]/g, "-").replace(/^-+|-+$/g, "");

function checkVolumes(volumes: Field, taken: readonly string[]): void {
  const mountPaths = volumes.items.map((volume) => volume.get("mountPath"));
  for (const mountPath of mountPaths) {
    const name = volumeName(mountPath);
    if (name === undefined) continue;
    if (!/^[a-z\d-]{1,63}$/.test(name)) {
      mountPath.error(
        `Talos names the volume after its mountPath, and this gives no valid name, ${REJECTED}`,
        "give a path of at most 63 lower-case letters, digits, '/', '-', '_' and '.'",
      );
    } else if (taken.includes(name)) {
      mountPath.error(`this mountPath gives the volume Talos's own name ${name}, ${REJECTED}`, "choose another path");
    }
  }
  forEachRepeat(
    mountPaths,
    (repeat, first) => repeat.error(`two mountPaths give one volume name, ${REJECTED}`, "change or remove one", first),
    (mountPath) => volumeName(mountPath) || undefined,
  );
  for (const hostPath of volumes.items.map((volume) => volume.get("hostPath"))) {
    if (hostPath.empty || hostPath.text?.split("/").includes("..")) {
      hostPath.error(`hostPath is missing or holds "..", ${REJECTED}`, "give the folder's full path on the node");
    }
  }
}
