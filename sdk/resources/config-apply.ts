import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { tryParseAddress } from "../../provider/config/api-address";
import { readView } from "../../provider/config/redact";
import { roleOf } from "../../provider/config/render-worker";
import { ConfigError } from "../../provider/core/problem";
import { isUnknown } from "../../provider/core/unknown";
import { formatVersion } from "../../provider/core/version";
import type { GuardedChange } from "../../provider/plan/allow-changes";
import { imagesOf, oldestApiServer } from "../../provider/plan/components";
import type { ResetSettings } from "../../provider/plan/machine-inputs";
import type { Peer } from "../../provider/plan/peer";
import { readArguments } from "../../provider/resources/arguments";
import { CONFIG_APPLY_ARGUMENTS } from "../../provider/resources/config-apply";
import { prepare, resolveArguments } from "../dynamic/arguments";
import { checkApplicable, MACHINE, machineOf, type MachineSettings } from "../dynamic/machine";
import { controlPlanesAmong, joinStack, type Neighbour, waitsFor } from "../dynamic/neighbours";
import { timeoutsOf } from "../dynamic/options";
import { machinePlanOf, printPlan } from "../dynamic/report";
import { type Layout, propertyOf, registered, TalosResource } from "../dynamic/resource";
import { resolve } from "../inputs/resolve";
import type { DeepInput, Duration } from "../inputs/types";
import { ClusterSecrets, type SecretsInput } from "./cluster-secrets";
import { type MachineConfiguration, type Rendering, takeRendering } from "./machine-configuration";

/** What a ConfigApply and a Cluster both take. */
export interface MachinePolicyArgs {
  /**
   * What to do with a change that needs a boot, on any Talos release. `fail` also refuses upgrades.
   * Default: `reboot` in a Cluster. A ConfigApply does as Talos's `auto` does, which from 1.14 never reboots.
   */
  readonly onReboot?: pulumi.Input<"reboot" | "stage" | "fail">;
  /** Tries a change to links, routes or the firewall before it is kept. Default: true. */
  readonly tryNetworkChanges?: pulumi.Input<boolean>;
  /** How long until Talos rolls back a tried change that was not confirmed. Default: `"60s"`. */
  readonly tryTimeout?: pulumi.Input<Duration>;
  /** `reset` wipes a machine that leaves the program back to maintenance mode. Default: `leave`. */
  readonly onDestroy?: pulumi.Input<"leave" | "reset">;
  /** How a machine is wiped under `onDestroy: "reset"`. Default: it is drained first, and reboots afterwards. */
  readonly reset?: DeepInput<ResetSettings>;
  /** `powercycle` reboots through the firmware, where Talos would otherwise use kexec. Default: `default`. */
  readonly rebootMode?: pulumi.Input<"default" | "powercycle">;
  /** The limit of each wait: for a machine to answer, to reboot, to drain, to be healthy. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
  /** Changes that can break a running cluster, and that fail the preview unless they are named here. Default: none. */
  readonly allowChanges?: DeepInput<readonly GuardedChange[]>;
  /** Makes a preview read no machine, and plan from the state alone. `up` still reads them. Default: false. */
  readonly offlinePreview?: pulumi.Input<boolean>;
}

export interface ConfigApplyArgs extends MachinePolicyArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** The config to apply. */
  readonly configuration: MachineConfiguration;
  /** The machine, as `host` or `host:port`. A change is an update. */
  readonly node: pulumi.Input<string>;
  /** A control plane that forwards to `node` once that is configured. Default: `node` is dialled directly. */
  readonly endpoint?: pulumi.Input<string>;
  /** Where to dial the machine in maintenance mode, when `node` is private or is set by the config. Default: `node`. */
  readonly firstContact?: pulumi.Input<string>;
  /** The fingerprint that the machine's console shows in maintenance mode. Default: first contact is not verified. */
  readonly fingerprint?: pulumi.Input<string>;
  /**
   * A new value, such as a new VM's id, says that the machine is new and may be in maintenance mode again. Default:
   * none.
   */
  readonly machineId?: pulumi.Input<string | number>;
  /** How a configured machine takes a change. `try` confirms the change once the machine answers. Default: `auto`. */
  readonly mode?: pulumi.Input<"auto" | "no-reboot" | "reboot" | "staged" | "try">;
}

const LAYOUT: Layout<object> = {
  ...MACHINE,
  outputs: { identity: "unread", runningVersion: "plain", pending: "plain", view: "plain" },
  arguments: Object.keys(CONFIG_APPLY_ARGUMENTS.fields),
  ignorable: ["node", "endpoint", "firstContact", "fingerprint", "machineId"],
};

/** Keeps one machine on its config and, where the program pins one, on its Talos release. */
export class ConfigApply extends TalosResource {
  declare readonly node: pulumi.Output<string>;
  /** The Talos release that the machine ran at the last `up` or refresh that reached it. */
  declare readonly runningVersion: pulumi.Output<string>;
  /** Whether a change waits for the machine's next boot. */
  declare readonly pending: pulumi.Output<boolean>;

  constructor(name: string, args: ConfigApplyArgs, opts?: pulumi.CustomResourceOptions) {
    const rendering = takeRendering(args.configuration, args.allowChanges);
    const secrets = args.secrets instanceof ClusterSecrets ? args.secrets.text : args.secrets;
    super(
      LAYOUT,
      name,
      declare(name, args, rendering, () => stack, opts),
      opts,
    );

    const machines: Peer[] = [];
    const lone = {
      secrets,
      isControlPlane: rendering?.isControlPlane ?? Promise.resolve(false),
      dependsOn: opts?.dependsOn,
    };
    // `declare` asks for this only after it has awaited something.
    const stack: Stack = { self: this, secrets, neighbours: joinStack({ resource: this, machines, lone }) };
    resolve<Peer>({ name, node: args.node, endpoint: args.endpoint, firstContact: args.firstContact }).then(
      ({ value }) => isDialable(value) && machines.push(value),
      () => undefined,
    );
    printPlan(this, async () => machinePlanOf(this, (await rendering!.result).configuration.view));
  }
}

interface Stack {
  readonly self: pulumi.Resource;
  readonly secrets: unknown;
  readonly neighbours: () => Neighbour[];
}

const isDialable = ({ node, endpoint, firstContact }: Peer) =>
  [node, endpoint ?? node, firstContact ?? node].every(
    (address) => typeof address === "string" && !isUnknown(address) && tryParseAddress(address),
  );

async function declare(
  name: string,
  { configuration: resource, ...args }: ConfigApplyArgs,
  rendering: Rendering | undefined,
  stack: () => Stack,
  opts?: pulumi.ResourceOptions,
) {
  if (!rendering) {
    const fix = "give a MachineConfiguration; its `data` takes a config of your own";
    throw new ConfigError([{ path: "configuration", message: "is not a MachineConfiguration", fix }]);
  }
  // A config that does not render fails its own check, and Pulumi then never comes to this resource.
  await registered(resource);
  const { configuration, given: inherited, allowChanges } = await rendering.result;
  return prepare(resolveArguments(args, inherited.secrets), async (given) => {
    const values = readArguments<MachineSettings>({ ...given.values, configuration: true }, CONFIG_APPLY_ARGUMENTS);
    if (values.mode !== "auto" && values.onReboot) {
      throw new ConfigError([
        { path: "onReboot", message: 'applies only with mode "auto"', fix: "leave one of them out" },
      ]);
    }
    checkApplicable(configuration, given);
    const timeouts = timeoutsOf(values.timeout, opts);
    const controlPlanes = await controlPlanesAmong(stack().neighbours(), stack().secrets);
    const isWorker = roleOf(configuration.config) === "worker";
    const views = isWorker ? await awaitControlPlanes(controlPlanes, stack(), timeouts.create) : [configuration.view];
    const oldest = oldestApiServer(views.map((view) => imagesOf(readView(view))));
    const forwarder =
      values.endpoint === undefined || !isWorker ? [] : [{ name: values.endpoint, node: values.endpoint }];
    const named = controlPlanes.flatMap(({ machines }) => machines);
    const run = { timeouts, peers: named.length > 0 ? named : forwarder, apiServer: oldest && formatVersion(oldest) };
    const settings = { ...values, name, allowChanges: [values.allowChanges, allowChanges].flat() };
    return { ...machineOf(settings, configuration, given, run), dependsOn: [resource, ...given.dependsOn] };
  });
}

/** A preview changes nothing, so its resources are done in moments. */
const PREVIEW_WAIT = 30;

/**
 * A worker has no API without a control plane, and while it waited for one it would hold one of the engine's few
 * slots. So it is declared after them. Returns their views. The limit is for one that depends on the worker unseen.
 */
async function awaitControlPlanes(controlPlanes: readonly Neighbour[], { self, neighbours }: Stack, seconds: number) {
  const earlier = controlPlanes.filter((each) => !waitsFor(each, self, neighbours()));
  const done = new AbortController();
  const limit = sleep((pulumi.runtime.isDryRun() ? PREVIEW_WAIT : seconds) * 1000, [], { signal: done.signal }).catch(
    () => [],
  );
  const all = Promise.all(earlier.map(({ resource }) => propertyOf<string>(resource as TalosResource, "view")));
  const views = await Promise.race([all, limit]).finally(() => done.abort());
  return views.filter((view) => view?.startsWith("[")) as string[];
}
