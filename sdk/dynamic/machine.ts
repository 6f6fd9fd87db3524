// The inputs of a ConfigApply, whether a program or a Cluster declares it.
import * as pulumi from "@pulumi/pulumi";
import { fromBase64 } from "../../provider/config/base64";
import { roleOf } from "../../provider/config/render-worker";
import { ConfigError } from "../../provider/core/problem";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import { isList, pick, valueAt } from "../../provider/core/value";
import type { MachineInputs, Membership } from "../../provider/plan/machine-inputs";
import type { MachinePolicy } from "../../provider/resources/arguments";
import type { MachineRun } from "../../provider/resources/config-apply";
import { type Given, requireBundle, rotatingOf, storedAccessFor } from "./arguments";
import type { Configuration } from "./configuration";
import type { Layout, Prepared } from "./resource";

export const MACHINE: Layout<MachineInputs> = {
  kind: "ConfigApply",
  inputs: {
    node: "plain",
    endpoint: "plain",
    firstContact: "plain",
    fingerprint: "plain",
    machineId: "plain",
    osVersion: "plain",
    installer: "plain",
    access: "secret",
    cluster: "plain",
  },
};

export type MachineAddress = Pick<MachineInputs, "node" | "endpoint" | "firstContact" | "fingerprint" | "machineId">;

export type MachineSettings = MachineAddress & MachinePolicy & Pick<MachineInputs, "name" | "mode" | "locked">;

/** Names the stack in a machine's mark. */
export function stackName(): string {
  const name = `${pulumi.getProject()}/${pulumi.getStack()}`;
  try {
    return `${pulumi.getOrganization()}/${name}`;
  } catch {
    // Pulumi's mocks have no organization unless a test gives one.
    return name;
  }
}

/** Throws unless a machine can take this config, and be reached afterwards. */
export function checkApplicable(configuration: Configuration, given: Given): void {
  configuration.checkAsNode();
  refuseLockOut(configuration, given);
}

export function machineOf(
  settings: MachineSettings,
  configuration: Configuration,
  given: Given,
  run: Pick<MachineRun, "timeouts" | "peers" | "apiServer" | "roll" | "clusterRun" | "backup">,
): Prepared<MachineInputs, MachineRun> {
  const { config, text, view, digest, osVersion, installer, choice } = configuration;
  const { name, node, endpoint, firstContact, fingerprint, machineId, allowChanges, offlinePreview } = settings;
  const { roll } = run;
  const where = { name, node, endpoint, firstContact, fingerprint: fingerprint?.trim(), machineId };
  const access = storedAccessFor(given, config, [where, roll?.controlPlanes, installer]);
  const inputs: MachineInputs = {
    ...where,
    ...pick(
      settings,
      "mode",
      "onReboot",
      "tryNetworkChanges",
      "tryTimeout",
      "onDestroy",
      "reset",
      "rebootMode",
      "locked",
    ),
    timeout: run.timeouts.delete,
    // A type that is still unknown is taken for the one that no check refuses.
    controlPlane: roleOf(config) !== "worker",
    osVersion,
    installer,
    view,
    digest,
    access: hasUnknown(access) ? UNKNOWN : JSON.stringify(access),
    cluster: roll && settings.onDestroy === "reset" ? storedClusterOf(roll) : undefined,
  };
  const partialAccess = hasUnknown(access) ? access : undefined;
  const { secretsAreNew, secrecy } = given;
  const transient = {
    ...run,
    text,
    stack: stackName(),
    choice,
    allowChanges,
    offlinePreview,
    secretsAreNew,
    partialAccess,
    rotating: rotatingOf(given, roll !== undefined),
  };
  return { inputs, transient, secrecy };
}

/** What a node's own delete works from. Only a worker of another stack's cluster is drained by that. */
function storedClusterOf({ controlPlanes, health, external, gates = [], drain }: Membership): Membership {
  const workloads = external && {
    gates: gates.length > 0 ? gates : undefined,
    drain: drain === true ? undefined : drain,
  };
  return { controlPlanes, health, external, ...workloads };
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
