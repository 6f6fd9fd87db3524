// Getting a config onto a machine.
import { type ApplyOptions, TalosError } from "../clients/talos";
import { messageOf } from "../core/problem";
import { changes, FIREWALL } from "../plan/graft";
import { blankAddressOf, isSameAddress, label, type Peer } from "../plan/peer";
import { hasRebootMode } from "../plan/releases";
import { holds, type Sight, type Sighting } from "../plan/sight";
import { BRIEFLY } from "./etcd";
import { glance, NotInstalled, observe, readConfig } from "./look";
import { ifAnswered, NotYet, type Operation, TimedOut } from "./operation";
import { awaitReboot, callInBoot, startSequence } from "./reboot";

export interface Sending {
  readonly operation: Operation;
  /** Where the machine answers now. */
  readonly from: Peer;
  /** Where it answers once the config is in effect. */
  readonly to: Peer;
  readonly text: string;
  readonly digest: string;
}

/** A disk may be found a little after the boot. */
const DISK_WAIT_MS = 30_000;

/** First contact, or a corrected config for a machine that could not install Talos with the first. */
export async function configureBlank(
  sending: Sending,
  machine: { fingerprint?: string; controlPlane: boolean },
  seen: Sight,
) {
  const { operation, to } = sending;
  const isRetry = seen.state === "blank" && seen.failedInstall !== undefined;
  await (isRetry ? send(sending, { mode: "no-reboot" }) : sendInMaintenance(sending, machine.fingerprint));
  const hint = machine.controlPlane ? "" : " (a worker has no API until it reaches a control plane)";
  let lastHopeful = operation.environment.now();
  return operation.until(`${label(to)} to come back with its config${hint}`, () =>
    sightingWithConfig(sending).catch((error: unknown) => {
      if (!(error instanceof NotInstalled && error.lacksDisk)) lastHopeful = operation.environment.now();
      if (operation.environment.now() - lastHopeful < DISK_WAIT_MS) throw error;
      throw new Error(
        `${label(to)} took its config, but ${messageOf(error)}. Fix: correct the install disk, and run \`pulumi up\` again`,
      );
    }),
  );
}

async function sendInMaintenance({ operation, to, text }: Sending, fingerprint?: string): Promise<void> {
  const target = { node: blankAddressOf(to), fingerprint };
  const client = operation.own(operation.environment.connectInMaintenance(target, operation.callOptions));
  await operation.until(`${label(to)} to take its first config`, async () => {
    try {
      await client.applyConfiguration(text, { mode: "auto" });
    } catch (error) {
      // An earlier call that was cut has taken effect.
      if (error instanceof TalosError && error.kind === "configured") return;
      // Up to Talos 1.12, maintenance mode refuses a config that it cannot read without a code.
      if (error instanceof TalosError && error.kind === "refused" && error.code === "UNKNOWN")
        throw new Error(error.message);
      if ((await glance(operation, to)).state !== "configured") throw error;
    }
  });
  client.close();
}

async function sightingWithConfig({ operation, to, digest }: Sending): Promise<Sighting> {
  const sighting = await observe(operation, operation.connect(to));
  if (sighting.activeDigest !== digest) throw new NotYet("it holds another config");
  return sighting;
}

function send({ operation, from, to, text, digest }: Sending, options: ApplyOptions): Promise<void> {
  return operation.until(`${label(to)} to take its config`, async () => {
    try {
      await operation.connect(from).applyConfiguration(text, options);
    } catch (error) {
      // The change may itself have cut the call, by moving the machine to its new address.
      const moved = from.node === to.node ? undefined : await glance(operation, to);
      if (moved?.state !== "configured" || moved.activeDigest !== digest) throw error;
    }
  });
}

/** Never in mode `auto`: a reboot must not come as a surprise, past the plan and the check of quorum. */
export async function applyNow(sending: Sending): Promise<Sighting> {
  await send(sending, { mode: "no-reboot" });
  return sending.operation.until(`${label(sending.to)} to hold its config`, () => sightingWithConfig(sending));
}

export async function stage(sending: Sending): Promise<Sighting> {
  const { operation, from, digest } = sending;
  await send(sending, { mode: "staged" });
  return operation.until(`${label(from)} to hold its staged config`, async () => {
    const sighting = await observe(operation, operation.connect(from));
    if ((sighting.persistentDigest ?? digest) !== digest) throw new NotYet("another config is staged");
    return sighting;
  });
}

export async function applyAndReboot(
  { operation, from, to, text, digest }: Sending,
  before: Sighting,
  powercycle: boolean,
): Promise<Sighting> {
  const client = operation.connect(from);
  const sequence = await callInBoot(operation, `${label(to)} to take its config`, client, before.bootId, async () => {
    const isOneCall = hasRebootMode(before.os) && !powercycle;
    await client.applyConfiguration(text, { mode: isOneCall ? "reboot" : "staged" });
    return isOneCall ? undefined : startSequence(client, () => client.reboot({ powercycle }));
  });
  const back = await awaitReboot(operation, to, before.bootId, sequence);
  if (!holds(back, digest)) throw new Error(`${label(to)} rebooted, but came back with another config`);
  return back;
}

/** How long Talos gets to act on a network change, before a new connection proves anything. */
const NETWORK_DELAY_MS = 3000;

/**
 * The way by which a new connection reaches the machine. An endpoint keeps its own to a node, and a firewall lets
 * that one be, so an answer through an endpoint proves nothing about a firewall.
 */
async function witnessOf({ operation, from, to }: Sending, changesFirewall: boolean): Promise<Peer> {
  if (to.endpoint === undefined || !isSameAddress(from, to)) return to;
  const direct = { ...to, endpoint: undefined };
  if (await ifAnswered(operation.connect(direct).version(BRIEFLY))) return direct;
  if (!changesFirewall) return to;
  throw new Error(
    `${label(to)} was not sent its firewall change, which could not be confirmed: it answers only through its ` +
      "endpoint, whose open connection would outlive a lock-out. Fix: run this from where the node can be dialled " +
      "directly, or check that the rules let the endpoint reach port 50000 and set tryNetworkChanges: false",
  );
}

/** `seconds` is when Talos rolls the change back. */
export async function tryAndConfirm(sending: Sending, before: Sighting, seconds: number): Promise<Sighting> {
  const { operation, from, to, text } = sending;
  const { environment } = operation;
  const witness = await witnessOf(
    sending,
    changes(before.active, readConfig(operation, text, before.version), FIREWALL),
  );
  const tryTimeoutMs = seconds * 1000;
  const deadline = environment.now() + tryTimeoutMs;
  await operation.until(`${label(to)} to try its config`, async () => {
    try {
      await operation
        .connect(from)
        .applyConfiguration(text, { mode: "try", tryTimeoutMs, timeoutMs: tryTimeoutMs / 2 });
    } catch (error) {
      // A change that cuts the machine off may cut its own reply too. Sent again, it would never be rolled back.
      if (!(error instanceof TalosError && (error.kind === "cut" || error.kind === "timeout"))) throw error;
    }
  });
  await environment.sleep(Math.min(NETWORK_DELAY_MS, tryTimeoutMs / 4));
  // A firewall lets an established connection through, so only a new one will do.
  operation.disconnect();
  const left = () => Math.max(deadline - environment.now(), 0);
  const reach = async () => {
    // A firewall drops the attempt, so one long call would leave no time for a second.
    await operation.connect(witness).version({ timeoutMs: Math.min(BRIEFLY.timeoutMs, Math.max(left(), 100)) });
    await sightingWithConfig({ ...sending, to: witness });
  };
  try {
    await operation.until("it to answer", reach, left());
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    const way =
      witness.endpoint === to.endpoint
        ? ""
        : ". If only its endpoint is meant to reach it, set tryNetworkChanges: false";
    throw new Error(
      `${label(to)} did not answer with the config that it was trying, so the change was not confirmed. ` +
        `Talos rolls it back after ${seconds}s. It ${error.message}${way}`,
    );
  }
  return applyNow({ ...sending, from: to });
}
