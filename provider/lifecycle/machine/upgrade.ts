// Upgrading a machine's OS.
import { TalosError } from "../../clients/talos";
import { checkOsUpgrade } from "../../config/compatibility";
import { ConfigError } from "../../core/problem";
import { atLeast, parseVersion } from "../../core/version";
import { drain, type KubernetesClient } from "../../clients/kubernetes";
import { label } from "../access";
import { ifAnswered } from "../operation";
import type { Change } from "./apply";
import type { Sighting } from "./observe";
import { awaitReboot, callInBoot } from "./reboot";
import type { Installer } from "./state";

export function refuseUnsupportedJump(runningVersion: string, { version }: Installer): void {
  const problem =
    version && checkOsUpgrade(parseVersion(runningVersion, "runningVersion"), parseVersion(version, "osVersion"));
  if (problem) throw new ConfigError([problem]);
}

/**
 * From Talos 1.13 the lifecycle call installs, and the rest is ours. Without Kubernetes to drain through, the older
 * call serves for as long as Talos has it, since with that one Talos drains the node itself.
 */
export async function upgrade(change: Change, before: Sighting, kubernetes?: KubernetesClient): Promise<Sighting> {
  const { operation, machine } = change;
  const { image, version } = machine.installer;
  refuseUnsupportedJump(before.version, machine.installer);
  await change.beforeOutage(machine);
  change.beforeChange();
  operation.say(`${label(machine)}: upgrading from Talos ${before.version} with ${image}`);
  const useLifecycle = atLeast(before.os, kubernetes ? 13 : 18);
  const actorId = await (useLifecycle
    ? installAndReboot(change, before, kubernetes)
    : upgradeInOneCall(change, before));
  const after = await awaitReboot(operation, machine, before.bootId, actorId);
  if (version !== undefined && after.version !== version) {
    throw new Error(
      `${label(machine)} came back with Talos ${after.version}, not ${version}: the installer ${image} failed, ` +
        "or its system did not boot and Talos fell back to the old one",
    );
  }
  return after;
}

async function upgradeInOneCall({ operation, machine }: Change, { bootId, os }: Sighting) {
  const client = operation.connect(machine);
  const members = machine.controlPlane ? await ifAnswered(client.etcdMembers()) : [];
  const inEtcd = machine.controlPlane && (await ifAnswered(client.etcdHasData())) !== false;
  // Talos refuses a control plane without etcd, and one of two members, where no upgrade could avoid an outage.
  const force = machine.controlPlane && (!inEtcd || members?.length === 2);
  // From 1.8 Talos always keeps the data, and later reads `preserve` as leave to skip its own check of etcd.
  const options = { force, preserve: !atLeast(os, 8), timeoutMs: operation.timeoutMs };
  return callInBoot(operation, `${label(machine)} to start its upgrade`, client, bootId, () =>
    finalIfRefused(client.upgrade(machine.installer.image, options)),
  );
}

async function installAndReboot(change: Change, { bootId, identity }: Sighting, kubernetes?: KubernetesClient) {
  const { operation, machine } = change;
  const client = operation.connect(machine);
  const options = { timeoutMs: operation.timeoutMs };
  const { exitCode, messages } = await operation.until(`${label(machine)} to install its image`, async () => {
    const name = await finalIfRefused(client.pullImage(machine.installer.image, options));
    return client.installImage(name, options);
  });
  if (exitCode !== 0) {
    throw new Error(
      `${label(machine)}: the installer failed with exit code ${exitCode}: ${messages.slice(-3).join(" ")}`,
    );
  }
  if (kubernetes && identity.nodename) await drain(kubernetes, identity.nodename, options);
  else operation.warn(`${label(machine)} reboots without a drain`);
  // The install and the drain take minutes, in which another control plane may have failed.
  await change.beforeOutage(machine);
  return callInBoot(operation, `${label(machine)} to start its reboot`, client, bootId, () => client.reboot());
}

/** Talos has tried an image that it cannot pull for minutes already, so waiting longer would mend nothing. */
async function finalIfRefused<T>(call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof TalosError && error.kind === "refused" ? new Error(error.message) : error;
  }
}
