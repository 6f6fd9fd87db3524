// The two ways in which Talos installs another release.
import { TalosError } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import { preserveSkipsEtcdCheck } from "../plan/releases";
import { isControlPlane, type Sighting } from "../plan/sight";
import type { Upgrade } from "../plan/upgrade";
import { ifAnswered, type Operation } from "./operation";
import { callInBoot, startSequence } from "./reboot";

/** Drains, installs and reboots. Returns the sequence, whose events tell of a failure. */
export async function upgradeInOneCall(
  operation: Operation,
  at: Peer,
  before: Sighting,
  { image }: Upgrade,
  powercycle: boolean,
) {
  const client = operation.connect(at);
  const members = isControlPlane(before) && before.hasEtcdData ? await ifAnswered(client.etcdMembers()) : [];
  // Talos refuses a control plane without etcd, and one of two members, where no upgrade could avoid an outage.
  const force = isControlPlane(before) && (!before.hasEtcdData || members?.length === 2);
  // Without `preserve`, an installer up to Talos 1.7 wipes EPHEMERAL, whichever release runs it.
  const options = { force, powercycle, preserve: !preserveSkipsEtcdCheck(before.os), timeoutMs: operation.timeoutMs };
  return callInBoot(operation, `${label(at)} to start its upgrade`, client, before.bootId, () =>
    startSequence(client, () => finalIfRefused(client.upgrade(image, options))),
  );
}

/** LifecycleService/Upgrade. The machine runs on, and its next boot is of the new release. Returns a failure's cause. */
export async function install(operation: Operation, at: Peer, name: string): Promise<string | undefined> {
  const { exitCode, messages } = await operation.until(`${label(at)} to install its image`, () =>
    operation.connect(at).installImage(name, { timeoutMs: operation.timeoutMs }),
  );
  return exitCode === 0
    ? undefined
    : `the installer failed with exit code ${exitCode}: ${messages.slice(-3).join(" ")}`;
}

export function confirmRelease(at: Peer, after: Sighting, { image, version }: Upgrade): void {
  if (version === undefined || after.version === version) return;
  throw new Error(
    `${label(at)} came back with Talos ${after.version}, not ${version}: the installer ${image} failed, ` +
      "or its system did not boot and Talos fell back to the old one",
  );
}

/** Talos has tried an image that it cannot pull for minutes already, so waiting longer would mend nothing. */
async function finalIfRefused<T>(call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof TalosError && error.kind === "refused" ? new Error(error.message) : error;
  }
}
