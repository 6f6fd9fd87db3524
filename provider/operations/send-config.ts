// Getting a config onto a machine.
import { type ApplyOptions, TalosError } from "../clients/talos";
import { blankAddressOf, label, type Peer } from "../plan/peer";
import { hasRebootMode } from "../plan/releases";
import { holds, type Sighting } from "../plan/sight";
import { glance, observe } from "./look";
import { NotYet, type Operation, TimedOut } from "./operation";
import { awaitReboot, callInBoot } from "./reboot";

export interface Sending {
  readonly operation: Operation;
  /** Where the machine answers now. */
  readonly from: Peer;
  /** Where it answers once the config is in effect. */
  readonly to: Peer;
  readonly text: string;
  readonly digest: string;
}

/** First contact, in maintenance mode. */
export async function configureBlank(sending: Sending, machine: { fingerprint?: string; controlPlane: boolean }) {
  const { operation, to, text } = sending;
  const target = { node: blankAddressOf(to), fingerprint: machine.fingerprint };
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
  const hint = machine.controlPlane ? "" : " (a worker has no API until it reaches a control plane)";
  return awaitConfig(sending, `${label(to)} to come back with its config${hint}`);
}

function awaitConfig({ operation, to, digest }: Sending, goal = `${label(to)} to hold its config`, timeoutMs?: number) {
  const attempt = async () => {
    const sighting = await observe(operation, operation.connect(to));
    if (sighting.activeDigest !== digest) throw new NotYet("it holds another config");
    return sighting;
  };
  return operation.until(goal, attempt, timeoutMs);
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
  return awaitConfig(sending);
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
): Promise<Sighting> {
  const client = operation.connect(from);
  await callInBoot(operation, `${label(to)} to take its config`, client, before.bootId, async () => {
    const isOneCall = hasRebootMode(before.os);
    await client.applyConfiguration(text, { mode: isOneCall ? "reboot" : "staged" });
    if (!isOneCall) await client.reboot();
  });
  const back = await awaitReboot(operation, to, before.bootId);
  if (!holds(back, digest)) throw new Error(`${label(to)} rebooted, but came back with another config`);
  return back;
}

/** How long Talos gets to act on a network change, before a new connection proves anything. */
const NETWORK_DELAY_MS = 3000;

/** `seconds` is when Talos rolls the change back. */
export async function tryAndConfirm(sending: Sending, seconds: number): Promise<Sighting> {
  const { operation, from, to, text } = sending;
  const { environment } = operation;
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
  try {
    await awaitConfig(sending, "it to answer", Math.max(deadline - environment.now(), 0));
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    throw new Error(
      `${label(to)} did not answer with the config that it was trying, so the change was not confirmed. ` +
        `Talos rolls it back after ${seconds}s. It ${error.message}`,
    );
  }
  return applyNow({ ...sending, from: to });
}
