// Getting a config onto a machine.
import { setTimeout as sleep } from "node:timers/promises";
import { type ApplyOptions, TalosClient, TalosError } from "../../clients/talos";
import type { Config } from "../../config/document";
import { forecastReboot } from "../../config/reboot";
import { atLeast } from "../../core/version";
import { label, type Peer } from "../access";
import { NotYet, type Operation, TimedOut } from "../operation";
import { type Configured, look } from "./find";
import { holds, observe, type Sighting } from "./observe";
import { changesNetwork, type Plan, planChange } from "./plan";
import { awaitReboot, callInBoot } from "./reboot";
import type { MachineInputs } from "./state";

/** One machine on its way to a config. */
export interface Change {
  readonly operation: Operation;
  readonly machine: MachineInputs;
  readonly text: string;
  readonly config: Config;
  /** Returns once the machine may go down. */
  readonly beforeOutage: (at: Peer) => Promise<void>;
  /** Called before anything is sent that Talos will not undo by itself. */
  readonly beforeChange: () => void;
}

/** First contact, in maintenance mode. */
export async function configureBlank({ operation, machine, text }: Change): Promise<Sighting> {
  const client = operation.own(TalosClient.maintenance(machine, operation.callOptions));
  await operation.until(`${label(machine)} to take its first config`, async () => {
    try {
      await client.applyConfiguration(text, { mode: "auto" });
    } catch (error) {
      // An earlier call that was cut has taken effect.
      if (error instanceof TalosError && error.kind === "configured") return;
      // Up to Talos 1.12, maintenance mode refuses a config that it cannot read without a code.
      if (error instanceof TalosError && error.kind === "refused" && error.code === "UNKNOWN")
        throw new Error(error.message);
      if (typeof (await look(operation, machine).catch(() => undefined)) !== "object") throw error;
    }
  });
  const hint = machine.controlPlane ? "" : " (a worker has no API until it reaches a control plane)";
  return awaitConfig(operation, machine, `${label(machine)} to come back with its config${hint}`);
}

function awaitConfig(operation: Operation, machine: MachineInputs, goal: string, timeoutMs?: number) {
  const attempt = async () => {
    const sighting = await observe(operation, operation.connect(machine));
    if (sighting.activeDigest !== machine.digest) throw new NotYet("it holds another config");
    return sighting;
  };
  return operation.until(goal, attempt, timeoutMs);
}

/** Changes a configured machine. If the config was only staged, the sighting's active one is still the old. */
export async function reconfigure(change: Change, found: Configured): Promise<Sighting> {
  const { machine, config } = change;
  const { active, activeDigest, os } = found.sighting;
  // An interrupted try leaves the config active, but not on the disk.
  if (activeDigest === machine.digest) return carryOut({ action: "apply", fields: [] }, change, found);
  const forecast = forecastReboot(active, config, os);
  try {
    return await carryOut(planChange(machine, forecast, changesNetwork(active, config)), change, found);
  } catch (error) {
    if (!(error instanceof TalosError && error.needsReboot)) throw error;
    return carryOut(planChange(machine, { ...forecast, reboot: ["this config"] }, false), change, found);
  }
}

async function carryOut({ action }: Plan, change: Change, found: Configured): Promise<Sighting> {
  const { operation, machine } = change;
  if (action === "reboot") return applyAndReboot(change, found);
  if (action === "try") return tryAndConfirm(change, found);
  // Never `auto`: a reboot must not come as a surprise, past the policy and the check of quorum.
  await send(change, found.client, { mode: action === "stage" ? "staged" : "no-reboot" });
  if (action === "apply") return awaitConfig(operation, machine, `${label(machine)} to hold its config`);
  return operation.until(`${label(machine)} to hold its staged config`, async () => {
    const sighting = await observe(operation, found.client);
    if ((sighting.persistentDigest ?? machine.digest) !== machine.digest) throw new NotYet("another config is staged");
    return sighting;
  });
}

function send({ operation, machine, text, beforeChange }: Change, client: TalosClient, options: ApplyOptions) {
  beforeChange();
  return operation.until(`${label(machine)} to take its config`, async () => {
    try {
      await client.applyConfiguration(text, options);
    } catch (error) {
      // The change may itself have cut the call, by moving the machine to its new address.
      const moved = client.node !== machine.node && (await look(operation, machine).catch(() => undefined));
      if (typeof moved !== "object" || moved.sighting.activeDigest !== machine.digest) throw error;
    }
  });
}

async function applyAndReboot(change: Change, { client, sighting }: Configured): Promise<Sighting> {
  const { operation, machine, text } = change;
  await change.beforeOutage(client.node === machine.node ? machine : { name: machine.name, node: client.node });
  change.beforeChange();
  await callInBoot(operation, `${label(machine)} to take its config`, client, sighting.bootId, async () => {
    // Talos 1.14 has no mode that reboots.
    const staged = atLeast(sighting.os, 14);
    await client.applyConfiguration(text, { mode: staged ? "staged" : "reboot" });
    if (staged) await client.reboot();
  });
  const back = await awaitReboot(operation, machine, sighting.bootId);
  if (!holds(back, machine.digest)) throw new Error(`${label(machine)} rebooted, but came back with another config`);
  return back;
}

/** How long Talos gets to act on a network change, before a new connection proves anything. */
const NETWORK_DELAY_MS = 3000;

async function tryAndConfirm(change: Change, { client }: Configured): Promise<Sighting> {
  const { operation, machine, text } = change;
  const tryTimeoutMs = machine.tryTimeout * 1000;
  const deadline = performance.now() + tryTimeoutMs;
  await operation.until(`${label(machine)} to try its config`, async () => {
    try {
      await client.applyConfiguration(text, { mode: "try", tryTimeoutMs, timeoutMs: tryTimeoutMs / 2 });
    } catch (error) {
      // A change that cuts the machine off may cut its own reply too. Sent again, it would never be rolled back.
      if (!(error instanceof TalosError && (error.kind === "cut" || error.kind === "timeout"))) throw error;
    }
  });
  await sleep(Math.min(NETWORK_DELAY_MS, tryTimeoutMs / 4));
  // A firewall lets an established connection through, so only a new one will do.
  operation.disconnect();
  try {
    await awaitConfig(operation, machine, "it to answer", Math.max(deadline - performance.now(), 0));
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    throw new Error(
      `${label(machine)} did not answer with the config that it was trying, so the change was not confirmed. ` +
        `Talos rolls it back after ${machine.tryTimeout}s. It ${error.message}`,
    );
  }
  await send(change, operation.connect(machine), { mode: "no-reboot" });
  return awaitConfig(operation, machine, `${label(machine)} to hold its config`);
}
