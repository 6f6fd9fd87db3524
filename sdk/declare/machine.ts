// The inputs of a ConfigApply, whether a program or a Cluster declares it.
import type * as pulumi from "@pulumi/pulumi";
import { parseFingerprint } from "../../provider/clients/talos/trust";
import { isList, valueAt } from "../../provider/core/value";
import { fromBase64 } from "../../provider/config/base64";
import { ConfigError } from "../../provider/core/problem";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { MachineInputs, MachineRun, Roll } from "../../provider/lifecycle/machine/state";
import { address, type Arguments, duration, flag, identifier, oneOf } from "../inputs/arguments";
import { type Given, requireBundle, storedAccessFor } from "./arguments";
import type { Configuration } from "./configuration";
import { type Prepared, propertyOf, reportOf, type Shape, type TalosResource } from "./resource";
import type { Report } from "../../provider/lifecycle/lifecycle";

export const MACHINE: Shape<MachineInputs> = {
  kind: "ConfigApply",
  inputs: {
    node: "plain",
    endpoint: "plain",
    fingerprint: "plain",
    machineId: "plain",
    osVersion: "plain",
    installer: "plain",
    access: "secret",
    cluster: "plain",
  },
  outputs: { identity: "unread", runningVersion: "plain", pending: "plain" },
};

export const DEFAULT_TIMEOUT = 600;

/** A dynamic provider never gets Pulumi's own `customTimeouts`, so they stand in for `timeout` here. */
export function withTimeout<Args extends { readonly timeout?: unknown }>(
  args: Args,
  opts?: pulumi.ResourceOptions,
): Args {
  const timeout = opts?.customTimeouts?.update ?? opts?.customTimeouts?.create ?? opts?.customTimeouts?.delete;
  return timeout === undefined || args.timeout !== undefined ? args : { ...args, timeout };
}

export function readWhere(args: Arguments) {
  return {
    node: args.parsed("node", address),
    endpoint: args.optional("endpoint", address),
    fingerprint: args.optional("fingerprint", parseFingerprint),
    machineId: args.optional("machineId", identifier),
  };
}

export function readPolicy(args: Arguments, defaults: Pick<MachineInputs, "onReboot" | "tryNetworkChanges">) {
  return {
    onReboot: args.parsed<MachineInputs["onReboot"]>("onReboot", oneOf("reboot", "stage", "fail"), defaults.onReboot),
    tryNetworkChanges: args.parsed("tryNetworkChanges", flag, defaults.tryNetworkChanges),
    onDestroy: args.parsed("onDestroy", oneOf("leave", "reset"), "leave"),
    timeout: args.parsed("timeout", duration, DEFAULT_TIMEOUT),
    tryTimeout: args.parsed("tryTimeout", duration, 60),
  };
}

type Settings = Pick<MachineInputs, "name" | "mode" | keyof ReturnType<typeof readWhere>> &
  ReturnType<typeof readPolicy>;

/** Throws unless a machine can take this config, and be reached afterwards. */
export function checkApplicable(configuration: Configuration, given: Given): void {
  configuration.checkAsNode();
  refuseLockOut(configuration, given);
}

export function machineOf(
  settings: Settings,
  configuration: Configuration,
  given: Given,
  roll?: Roll,
): Prepared<MachineInputs, MachineRun> {
  const { config, text, view, digest, osVersion, installer } = configuration;
  const type = valueAt(config[0], ["machine", "type"]);
  const access = JSON.stringify(storedAccessFor(given, config, [settings, roll?.controlPlanes, installer]));
  const inputs: MachineInputs = {
    ...settings,
    // A type that is still unknown is taken for the one that no check refuses.
    controlPlane: type !== "worker" && type !== "join" && type !== "",
    osVersion,
    installer,
    view,
    digest,
    access: hasUnknown(access) ? UNKNOWN : access,
    cluster:
      roll && settings.onDestroy === "reset"
        ? { controlPlanes: roll.controlPlanes, health: roll.health, external: roll.external }
        : undefined,
  };
  return { inputs, transient: { text, roll }, secrecy: given.secrecy };
}

/** A machine with this config would not know the CA that we reach it with. */
function refuseLockOut({ config }: Configuration, given: Given): void {
  const machine = valueAt(config[0], ["machine"]);
  const [own, accepted] = [valueAt(machine, ["ca"]), valueAt(machine, ["acceptedCAs"])];
  const ours = requireBundle(given).certs.os.crt;
  if (machine === UNKNOWN || hasUnknown([own, accepted, ours])) return;
  const cas = [own, ...(isList(accepted) ? accepted : [])].map((ca) => valueAt(ca, ["crt"]));
  if (cas.some((crt) => typeof crt === "string" && fromBase64(crt).trim() === fromBase64(ours).trim())) return;
  throw new ConfigError([
    {
      path: "machine.ca",
      message: "is not the OS CA of `secrets`, so a machine with this config could never be reached again",
      fix: "use the same ClusterSecrets for the config and for its machine; `existing` adopts a config's secrets",
    },
  ]);
}

/** The check's report, or for a machine that does not change, what its state has to say. */
export async function machineReport(resource: TalosResource): Promise<Report> {
  const [report, pending] = await Promise.all([reportOf(resource), propertyOf<boolean>(resource, "pending")]);
  return pending === true ? { notes: ["has a staged config, which is pending until its next boot"] } : report;
}
