import { UNKNOWN } from "../../../core/unknown";
import type { Context } from "../context";
import { Field } from "../field";
import { type ClusterSubnet, clusterSubnets } from "./cluster-subnets";
import { type Links, linksOf } from "./links";
import { type Program, type ProgramName, programsOf } from "./programs";
import { type Behaviour, behaviourOf } from "./release";

const DEFAULT_API_PORT = 6443;

/** The settings that a node acts on, whether a v1alpha1 field or a document holds them. */
export interface Effective {
  readonly context: Context;
  readonly talos: Behaviour;
  /** Those that are known to run on this node, or that it deploys. */
  readonly programs: Readonly<Partial<Record<ProgramName, Program>>>;
  /** Holds `podSubnets`, `serviceSubnets` and `dnsDomain`. */
  readonly clusterNetwork: Field;
  readonly subnets: readonly ClusterSubnet[];
  /** Holds `nodeIP`, `registerWithFQDN` and `skipNodeRegistration`. */
  readonly node: Field;
  readonly endpoint: Field;
  /** The port that the API server listens on: NaN while it is not known. */
  readonly apiPort: { readonly field: Field; readonly port: number };
  readonly network: Links;
}

/** Stands for a setting that a document which is not known yet may hold. */
const NOT_KNOWN = Field.root({ value: UNKNOWN }, []).get("value");

export function effectiveConfig(context: Context): Effective {
  const talos = behaviourOf(context.os);
  const either = (kind: string, classic: Field, key?: string): Field => {
    const document = context.first(kind);
    if (document) return key ? document.get(key) : document;
    return context.isComplete || classic.filled ? classic : NOT_KNOWN;
  };
  const [machine, cluster] = [context.v1alpha1.get("machine"), context.v1alpha1.get("cluster")];
  const programs = programsOf(context, talos, either);

  const portFlag = either("KubeAPIServerConfig", cluster.get("apiServer")).get("extraArgs", "secure-port");
  const portField = either("KubeAPIServerConfig", cluster.get("controlPlane", "localAPIServerPort"), "apiPort");
  const port = portFlag.absent ? portField : portFlag;
  const clusterNetwork = either("KubeNetworkConfig", cluster.get("network"));
  return {
    context,
    talos,
    programs,
    clusterNetwork,
    subnets: clusterSubnets(clusterNetwork),
    node: either("KubeNodeConfig", machine.get("kubelet")),
    endpoint: either("KubeClusterConfig", cluster.get("controlPlane", "endpoint"), "endpoint"),
    apiPort: { field: port, port: port.empty ? DEFAULT_API_PORT : Number(port.text) },
    network: linksOf(context),
  };
}

/** Whether a kernel argument of the config starts so, or may once it is known. */
export function mayHaveKernelArgument({ v1alpha1 }: Context, start: string): boolean {
  const list = v1alpha1.get("machine", "install", "extraKernelArgs");
  return list.unknown || list.items.some(({ text }) => text === undefined || text.startsWith(start));
}
