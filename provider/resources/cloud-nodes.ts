import { isDeepStrictEqual } from "node:util";
import type { Context } from "../controllers/loops/controller";
import { podCidrsOf } from "../controllers/decisions/pod-cidrs";
import { nodeNamesOf } from "../controllers/node-names";
import { runOnce } from "../controllers/once";
import { type ControllerOptions, readSettings } from "../controllers/settings";
import { settledNodes } from "../controllers/settled";
import { readTalosconfig, TalosReader } from "../controllers/talos";
import { ConfigError, messageOf } from "../core/problem";
import { Secrecy } from "../config/redact";
import { anything, described, withDefault } from "../core/shape";
import { hasUnknown, isUnknown } from "../core/unknown";
import { connectKubernetes } from "../clients/kubernetes";
import type { Lifecycle } from "./lifecycle";
import { REFRESH_TIMEOUT } from "../operations/operation";
import type { Session } from "../operations/session";
import type { Peer } from "../plan/peer";
import { planOf, stepOf } from "../plan/plan";
import { type Arguments, someOf, someText, timeoutField } from "./arguments";
import type { Timeouts } from "./reach";

/** Beside these, it takes the controllers' own options. */
export const CLOUD_NODES_ARGUMENTS: Arguments = {
  fields: {
    kubeconfig: described(
      "The text of a kubeconfig. It is kept in the state, for a refresh. Required without cluster.",
      {
        ...someText,
        secret: true,
      },
    ),
    talosconfig: described(
      "The text of a talosconfig with endpoints, for cloud-node, the cloud allocator and the default pod ranges. Default: that of cluster, or none.",
      { ...someText, secret: true },
    ),
    nodes: described(
      "The names of the Kubernetes Nodes to wait for and to act on. Required without cluster.",
      someOf(someText),
    ),
    triggers: described("Values whose change repeats the run, such as the VMs' ids.", withDefault([], anything)),
    timeout: timeoutField,
  },
  required: ["kubeconfig", "nodes"],
};

export interface CloudNodesInputs {
  readonly kubeconfig: string;
  /** The Nodes' names, or a Cluster's names for its nodes. After a refresh, only those with nothing left to do. */
  readonly nodes: readonly string[];
  readonly options: ControllerOptions;
  readonly triggers: unknown;
}

export interface CloudNodeStatus {
  readonly uid: string;
  readonly providerID?: string;
  readonly podCIDRs: readonly string[];
}

export interface CloudNodesOutputs extends CloudNodesInputs {
  readonly status: Readonly<Record<string, CloudNodeStatus>>;
  /** For a Cluster: the name of each node's Node. */
  readonly nodeNames?: Readonly<Record<string, string>>;
}

export interface CloudNodesRun {
  readonly talosconfig?: string;
  /** A Cluster's machines, which are asked for their Nodes' names. */
  readonly machines?: readonly Peer[];
  readonly name: string;
  readonly timeouts: Timeouts;
  /** A stored `Secrecy`. */
  readonly secrecy: string;
}

const NODE_NAME = /^(?=.{1,253}$)[a-z\d]([a-z\d.-]*[a-z\d])?$/;

export const cloudNodes: Lifecycle<CloudNodesInputs, CloudNodesOutputs, CloudNodesRun> = {
  check(olds, news, { transient: run }) {
    const secrecy = Secrecy.fromStored(run.secrecy);
    try {
      const { warnings } = readSettings(news.options, { runner: run.talosconfig ? "with-talos" : "without-talos" });
      if (run.talosconfig && !isUnknown(run.talosconfig)) talosOf(run);
      const names = hasUnknown(news.nodes) ? [] : news.nodes;
      const bad = names.filter((name) => !run.machines && !NODE_NAME.test(name));
      const fix = "give the node's hostname, in lower case";
      if (bad.length > 0)
        throw new ConfigError(bad.map((name) => ({ path: "nodes", message: `"${name}" is no Node's name`, fix })));
      const due = names.filter((name) => olds && (!olds.nodes.includes(name) || hasNewConfig(olds, news)));
      const node = run.name;
      const verb = secrecy.scrub(`run the controllers for ${due.join(", ")}`);
      const plan = planOf({
        steps: due.length > 0 ? [stepOf("run-controllers", node, verb)] : [],
        warnings: warnings.map((warning) => ({
          kind: "other",
          node,
          message: secrecy.scrub(`has ${String(warning)}`),
        })),
      });
      return { plan, isForecast: hasUnknown([news.nodes, news.options]) };
    } catch (error) {
      throw error instanceof ConfigError
        ? new ConfigError(error.problems.map((it) => secrecy.scrubProblem(it)))
        : error;
    }
  },

  diff: (olds, news) => !isDeepStrictEqual(inputsOf(olds), inputsOf(news)),

  async apply(olds, news, { session, transient: run }) {
    const secrecy = Secrecy.fromStored(run.secrecy);
    const talos = talosOf(run);
    const settingsOf = ({ options }: CloudNodesInputs) =>
      readSettings(options, { runner: "with-talos", clusterName: talos?.clusterName }).settings;
    const settings = settingsOf(news);
    const earlierConfig = olds && hasNewConfig(olds, news) ? settingsOf(olds).config : undefined;
    const wait = { timeoutMs: (olds ? run.timeouts.update : run.timeouts.create) * 1000 };
    const client = await connectKubernetes({ text: news.kubeconfig });
    const log: Context["log"] = (level, message) => level === "warning" && warn(session, secrecy.scrub(message));
    try {
      const nodeNames =
        run.machines && (await nodeNamesOf(run.machines, readTalosconfig(run.talosconfig!, "talosconfig"), wait));
      const only = nodeNames ? Object.values(nodeNames) : news.nodes;
      const nodes = await runOnce({ client, settings, talos, only, earlierConfig, log }, wait);
      const entries = nodes.map((node): [string, CloudNodeStatus] => [
        node.metadata.name,
        { uid: node.metadata.uid!, providerID: node.spec?.providerID, podCIDRs: podCidrsOf(node) },
      ]);
      return { ...news, nodeNames, status: Object.fromEntries(entries) };
    } catch (error) {
      throw new Error(secrecy.scrub(messageOf(error)));
    } finally {
      client.close();
      talos?.close();
    }
  },

  async read(stored, session) {
    const nodes = await stillSettled(stored).catch((error: unknown) => {
      warn(session, `the Nodes could not be refreshed, so their state is kept: ${messageOf(error)}`);
      return stored.nodes;
    });
    const settled = nodes.map((name) => stored.nodeNames?.[name] ?? name);
    const status = Object.fromEntries(Object.entries(stored.status).filter(([name]) => settled.includes(name)));
    return { inputs: { ...inputsOf(stored), nodes }, outputs: { ...stored, nodes, status } };
  },
};

async function stillSettled({ kubeconfig, options, nodes, nodeNames, status }: CloudNodesOutputs): Promise<string[]> {
  const { settings } = readSettings(options, { runner: "with-talos" });
  const client = await connectKubernetes({ text: kubeconfig }, { requestTimeoutMs: REFRESH_TIMEOUT * 1000 });
  try {
    const uids = new Set((await settledNodes(client, settings)).map(({ metadata }) => metadata.uid));
    return nodes.filter((name) => uids.has(status[nodeNames?.[name] ?? name]?.uid));
  } finally {
    client.close();
  }
}

function talosOf({ talosconfig }: CloudNodesRun): TalosReader | undefined {
  if (talosconfig === undefined) return undefined;
  const context = readTalosconfig(talosconfig, "talosconfig");
  return new TalosReader(() => context);
}

function hasNewConfig(olds: CloudNodesInputs, news: CloudNodesInputs): boolean {
  return !isDeepStrictEqual(olds.options.cloudConfig, news.options.cloudConfig);
}

function inputsOf({ kubeconfig, nodes, options, triggers }: CloudNodesInputs): CloudNodesInputs {
  return { kubeconfig, nodes, options, triggers };
}

function warn({ environment }: Session, message: string): void {
  environment.say(`warning: ${message}`);
}
