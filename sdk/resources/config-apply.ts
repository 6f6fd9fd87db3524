import type * as pulumi from "@pulumi/pulumi";
import { ConfigError } from "../../provider/core/problem";
import { prepare, resolveArguments } from "../declare/arguments";
import {
  checkApplicable,
  MACHINE,
  machineOf,
  machineReport,
  readPolicy,
  readWhere,
  withTimeout,
} from "../declare/machine";
import { printReport } from "../declare/report";
import { TalosResource } from "../declare/resource";
import { Arguments, oneOf } from "../inputs/arguments";
import type { Duration } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";
import { type MachineConfiguration, takeRendering } from "./machine-configuration";

/** What a ConfigApply and a Cluster both take. */
export interface MachinePolicyArgs {
  /**
   * What to do with a change that needs a boot, on any Talos release. `fail` also refuses upgrades.
   * Default: `reboot` in a Cluster. A ConfigApply does as Talos's `auto` does, which from 1.14 never reboots.
   */
  readonly onReboot?: pulumi.Input<"reboot" | "stage" | "fail">;
  /** Tries a change to links, routes or the firewall before it is kept. Default: true in a Cluster, else false. */
  readonly tryNetworkChanges?: pulumi.Input<boolean>;
  /** How long until Talos rolls back a tried change that was not confirmed. Default: `"60s"`. */
  readonly tryTimeout?: pulumi.Input<Duration>;
  /** `reset` wipes a machine that leaves the program back to maintenance mode. Default: `leave`. */
  readonly onDestroy?: pulumi.Input<"leave" | "reset">;
  /** The limit of each wait: for a machine to answer, to reboot, to drain, to be healthy. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

export interface ConfigApplyArgs extends MachinePolicyArgs {
  readonly secrets: SecretsInput;
  readonly configuration: MachineConfiguration;
  /** The machine, as `host` or `host:port`. A change is an update. */
  readonly node: pulumi.Input<string>;
  /** A control plane that forwards to `node` once that is configured. Default: `node` is dialled directly. */
  readonly endpoint?: pulumi.Input<string>;
  /** The fingerprint that the machine's console shows in maintenance mode. Default: first contact is not verified. */
  readonly fingerprint?: pulumi.Input<string>;
  /** A new value, such as a new VM's id, says that the machine is new and may be in maintenance mode again. */
  readonly machineId?: pulumi.Input<string | number>;
  /** How a configured machine takes a change. `try` confirms the change once the machine answers. Default: `auto`. */
  readonly mode?: pulumi.Input<"auto" | "no-reboot" | "reboot" | "staged" | "try">;
}

/** Keeps one machine on its config and, where the program pins one, on its Talos release. */
export class ConfigApply extends TalosResource {
  declare readonly node: pulumi.Output<string>;
  /** The Talos release that the machine ran at the last `up` or refresh that reached it. */
  declare readonly runningVersion: pulumi.Output<string>;
  /** Whether the config is staged, and not yet active. */
  declare readonly pending: pulumi.Output<boolean>;

  constructor(name: string, args: ConfigApplyArgs, opts?: pulumi.CustomResourceOptions) {
    super(MACHINE, name, declare(name, withTimeout(args, opts)), opts);
    printReport(this, name, machineReport);
  }
}

async function declare(name: string, { configuration: resource, ...args }: ConfigApplyArgs) {
  const rendering = takeRendering(resource);
  if (!rendering) {
    const fix = "give a MachineConfiguration; its `data` takes a config of your own";
    throw new ConfigError([{ path: "configuration", message: "is not a MachineConfiguration", fix }]);
  }
  // A config that does not render fails its own check, and Pulumi then never comes to this resource.
  await new Promise((registered) => resource.urn.apply(registered));
  const { configuration, given: inherited } = await rendering;
  return prepare(resolveArguments(args, inherited.secrets), (given) => {
    const read = new Arguments(given.values);
    const mode = read.parsed("mode", oneOf("auto", "no-reboot", "reboot", "staged", "try"), "auto");
    const settings = { name, mode, ...readWhere(read), ...readPolicy(read, { tryNetworkChanges: false }) };
    if (mode !== "auto" && settings.onReboot)
      read.refuse("onReboot", 'applies only with mode "auto"', "leave one of them out");
    read.finish();
    checkApplicable(configuration, given);
    return { ...machineOf(settings, configuration, given), dependsOn: [resource, ...given.dependsOn] };
  });
}
