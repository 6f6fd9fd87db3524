import { isList } from "../../../core/value";
import { kubernetesVersionOfImage } from "../../compatibility";
import type { Context } from "../context";
import type { Field } from "../field";
import { isEnabled } from "../images";
import type { Behaviour } from "./release";

export type ProgramName =
  "kubelet" | "kube-apiserver" | "kube-controller-manager" | "kube-scheduler" | "kube-proxy" | "etcd";

/** A program that Talos starts with settings from the config. */
export class Program {
  readonly args: Field;
  /** A document of its own holds its settings, not a section of the v1alpha1 document. */
  readonly isDocument: boolean;
  /** The config file that Talos writes for it. */
  readonly config: Field;
  private readonly byFlag = new Map<string, Field>();

  constructor(
    readonly name: ProgramName,
    readonly section: Field,
    /** The minor release of Kubernetes 1 or etcd 3, if the image tells it. */
    readonly minor: number | undefined,
  ) {
    this.args = section.get("extraArgs");
    this.isDocument = section.parent === undefined;
    this.config = section.get(name === "kubelet" && !this.isDocument ? "extraConfig" : "config");
    for (const entry of this.args.entries) this.byFlag.set(String(entry.key).replaceAll("_", "-"), entry);
  }

  /** As `kubelet 1.34`. */
  get title(): string {
    return `${this.name} ${this.release(this.minor)}`;
  }

  release(minor: number | undefined): string {
    return `${this.name === "etcd" ? 3 : 1}.${minor}`;
  }

  /** The name that the program reads from a key of `extraArgs`. Kubernetes takes `_` for `-`. */
  flagOf(argument: Field): string {
    const [name = ""] = String(argument.key).split("=");
    return this.name === "etcd" ? name : name.replaceAll("_", "-");
  }

  /** The argument for a flag, however it is spelt. */
  argument(flag: string): Field {
    return this.byFlag.get(flag) ?? this.args.get(flag);
  }
}

/** An argument's values: one, or a list for a flag that is repeated. */
export const valuesOf = (argument: Field): Field[] => (isList(argument.value) ? argument.items : [argument]);

/** The comma-separated parts of an argument's values. Undefined while one is not known. */
export function partsOf(argument: Field): string[] | undefined {
  if (argument.absent) return [];
  const texts = valuesOf(argument).map((value) => value.text);
  if (texts.includes(undefined)) return undefined;
  return texts.flatMap((text) => text!.split(",").map((part) => part.trim())).filter(Boolean);
}

/** Go's `strconv.ParseBool`. */
export function parseBool(text: string | undefined): boolean | undefined {
  if (/^(1|t|T|true|TRUE|True)$/.test(text ?? "")) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text ?? "") ? false : undefined;
}

export function programsOf(
  context: Context,
  talos: Behaviour,
  either: (kind: string, classic: Field) => Field,
): Partial<Record<ProgramName, Program>> {
  const [machine, cluster] = [context.v1alpha1.get("machine"), context.v1alpha1.get("cluster")];
  const programs: Partial<Record<ProgramName, Program>> = {};
  const add = (name: ProgramName, section: Field, disabled?: Field) => {
    if (disabled && !(section.parent ? disabled.empty : isEnabled(section))) return;
    const { empty, text = "" } = section.get("image");
    const named = empty ? talos.defaultKubernetes : kubernetesVersionOfImage(text)?.minor;
    programs[name] = new Program(name, section, named);
  };

  add("kubelet", either("KubeletConfig", machine.get("kubelet")));
  if (!context.isControlPlane) return programs;

  const disabled = (key: string) => machine.get("controlPlane", key, "disabled");
  const controllerManager = either("KubeControllerManagerConfig", cluster.get("controllerManager"));
  add("kube-apiserver", either("KubeAPIServerConfig", cluster.get("apiServer")));
  add("kube-controller-manager", controllerManager, disabled("controllerManager"));
  add("kube-scheduler", either("KubeSchedulerConfig", cluster.get("scheduler")), disabled("scheduler"));
  add("kube-proxy", either("KubeProxyConfig", cluster.get("proxy")), cluster.get("proxy", "disabled"));

  const image = cluster.get("etcd", "image");
  const tagged = /:v?3\.(\d+)\.\d[^:/]*(?:@|$)/.exec(image.text ?? "")?.[1];
  programs.etcd = new Program(
    "etcd",
    cluster.get("etcd"),
    image.empty ? talos.defaultEtcd : Number(tagged) || undefined,
  );
  return programs;
}
