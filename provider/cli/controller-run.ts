import { existsSync } from "node:fs";
import type { Context } from "../controllers/loops/controller";
import { runOnce } from "../controllers/once";
import { readSettings, type ControllerSettings } from "../controllers/settings";
import { readTalosconfig, TalosReader } from "../controllers/talos";
import { runWatching } from "../controllers/watch";
import { memoize } from "../core/memoize";
import { ConfigError } from "../core/problem";
import { connectKubernetes } from "../clients/kubernetes";
import type { LeaseOptions } from "../clients/kubernetes/lease";
import { readContent, textOf } from "../clients/files/content";
import type { ControllerFlags } from "./controller-flags";
import { UsageError } from "./exit";

/** Where Talos mounts the talosconfig of a pod's Talos service account. */
const POD_TALOSCONFIG = "/var/run/secrets/talos.dev/config";

const readText = (file: string) => textOf(readContent(file));

const log: Context["log"] = (level, message) =>
  console.error(`${new Date().toISOString()} ${level === "info" ? "" : "warning: "}${message}`);

export async function runController(flags: ControllerFlags): Promise<void> {
  const { kubeconfig, master } = flags;
  const lease = leaseOf(flags);
  const talos = talosOf(flags);
  const settings = settingsOf(flags, talos);
  const source =
    kubeconfig === undefined ? { inCluster: true as const } : { text: readText(kubeconfig), file: kubeconfig };
  const client = await connectKubernetes(source, { server: master });
  const context = { client, settings, talos, only: flags.nodes, log };

  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort(new Error(`stopped by ${name}`)));
  const { signal } = stop;
  try {
    if (flags.once) {
      await runOnce(context, { timeoutMs: flags.timeout, lease, signal });
    } else {
      const timing = { periodMs: flags.nodeMonitorPeriod, refreshMs: flags.nodeStatusUpdateFrequency };
      await runWatching(context, { ...timing, lease, signal });
    }
  } finally {
    client.close();
    talos?.close();
  }
}

/** The user's own talosconfig is never taken by default: it may be of another cluster than the kubeconfig. */
function talosOf({ talosconfig, kubeconfig }: ControllerFlags): TalosReader | undefined {
  const file = talosconfig ?? (kubeconfig === undefined && existsSync(POD_TALOSCONFIG) ? POD_TALOSCONFIG : undefined);
  if (file === undefined) return undefined;
  const endpoints = process.env.TALOS_ENDPOINTS?.split(",").flatMap((endpoint) => endpoint.trim() || []);
  const parse = memoize((text) => readTalosconfig(text, file, endpoints));
  return new TalosReader(() => parse(readText(file)));
}

function settingsOf(flags: ControllerFlags, talos: TalosReader | undefined): ControllerSettings {
  const { controllers, cidrAllocatorType, clusterCidr, serviceClusterIpRange } = flags;
  const { nodeCidrMaskSize, nodeCidrMaskSizeIpv4, nodeCidrMaskSizeIpv6 } = flags;
  const options = {
    ...{ controllers, cidrAllocatorType, clusterCidr, serviceClusterIpRange },
    ...{ nodeCidrMaskSize, nodeCidrMaskSizeIpv4, nodeCidrMaskSizeIpv6 },
    cloudConfig: flags.cloudConfig === undefined ? undefined : readText(flags.cloudConfig),
  };
  try {
    const { settings, warnings } = readSettings(options, {
      runner: talos ? "with-talos" : "without-talos",
      spell: (option) => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
      configName: flags.cloudConfig,
      clusterName: flags.clusterName ?? talos?.clusterName,
    });
    if (settings.controllers.includes("node-ipam") && !flags.allocateNodeCidrs) {
      throw new UsageError("node-ipam needs --allocate-node-cidrs: a Node's pod CIDRs can never be changed");
    }
    for (const warning of warnings) log("warning", String(warning));
    return settings;
  } catch (error) {
    const isOfFlags = error instanceof ConfigError && error.problems.every(({ source }) => !source);
    throw isOfFlags ? new UsageError(error.message, { cause: error }) : error;
  }
}

function leaseOf(flags: ControllerFlags): LeaseOptions | undefined {
  if (!flags.leaderElect) return undefined;
  const lease = {
    name: flags.leaderElectResourceName,
    namespace: flags.leaderElectResourceNamespace,
    durationMs: flags.leaderElectLeaseDuration,
    renewDeadlineMs: flags.leaderElectRenewDeadline,
    retryPeriodMs: flags.leaderElectRetryPeriod,
  };
  if (lease.retryPeriodMs < lease.renewDeadlineMs && lease.renewDeadlineMs < lease.durationMs) return lease;
  throw new UsageError(
    "--leader-elect-retry-period must be less than --leader-elect-renew-deadline, and that less than --leader-elect-lease-duration",
  );
}
