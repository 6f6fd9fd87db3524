import * as pulumi from "@pulumi/pulumi";
import { ConfigError } from "../../provider/core/problem";
import { type Inventory, listNodes, listPools, poolId } from "../../provider/inventory";
import type { GuardedChange } from "../../provider/plan/allow-changes";
import { allowChangesField, readArguments } from "../../provider/resources/arguments";
import { CLUSTER_CONFIGURATION_ARGUMENTS, CLUSTER_CONFIGURATION_FIELDS } from "../../provider/resources/cluster";
import { prepare, resolveArguments } from "../dynamic/arguments";
import { currentHost } from "../dynamic/host";
import { refuseInertOptions, refuseReplacement } from "../dynamic/options";
import { afterRegistration, warn } from "../dynamic/report";
import type { TalosResource } from "../dynamic/resource";
import { resolve } from "../inputs/resolve";
import { ClusterSecrets } from "../resources/cluster-secrets";
import { pooled } from "../resources/rotated-cas";
import { checkConfigurationArguments } from "./addresses";
import type { ClusterArgs, ClusterConfigurationArgs, NodeAddressArgs } from "./args";
import { Children } from "./children";
import { unlessCircular } from "./circular";
import { declareConfiguration, declareSchematics, schematicsOf, textOf } from "./rendered-parts";
import { type Rendering, renderInventory } from "./rendering";

/** Where the machines of a ClusterConfiguration are, and how to roll it out. */
export interface ConfiguredClusterArgs extends Omit<ClusterArgs, keyof Inventory | "secrets" | "rotateCAs"> {
  /** It has the inventory and the secrets. */
  readonly configuration: ClusterConfiguration;
  /** Every node of the configuration, by the same name. */
  readonly nodes: Readonly<Record<string, NodeAddressArgs>>;
}

/**
 * What a Cluster gets from its ClusterConfiguration.
 * @internal
 */
export interface Handover {
  readonly nodes: ReturnType<typeof listNodes>;
  readonly rendering: Promise<Rendering>;
  /** By a node's name. */
  readonly configurations: ReadonlyMap<string, TalosResource>;
  readonly pools: readonly TalosResource[];
  readonly schematics: Promise<readonly TalosResource[]>;
  /** As the program gave them. */
  readonly args: Pick<ClusterArgs, "clusterName" | "clusterEndpoint">;
}

/** Not a field: a resource that a program exports has all its fields printed and stored. */
const handovers = new WeakMap<object, (allowChanges: unknown) => Handover>();

/** The configs of a whole cluster, for machines that do not exist yet. It contacts nothing, and waits for no VM. */
export class ClusterConfiguration extends pulumi.ComponentResource {
  /** Each node's config, fit for a VM's user data. Secret. */
  readonly configs: Readonly<Record<string, pulumi.Output<string>>>;
  /** Each pool's config, for the machines that an autoscaler makes. Secret. */
  readonly pools: Readonly<Record<string, pulumi.Output<string>>>;
  /** The cluster's `secrets.yaml`, for a backup or for another stack's `secrets`. Secret. */
  readonly secrets: pulumi.Output<string>;

  constructor(name: string, args: ClusterConfigurationArgs, opts?: pulumi.ComponentResourceOptions) {
    const [nodes, pools] = [listNodes(args), listPools(args)];
    checkConfigurationArguments(args);
    super("talos-fleet:index:ClusterConfiguration", name, {}, { ...opts, deletedWith: undefined });
    // The secrets that a Cluster of the same name has made move here, so that a stack can change to this form.
    const aliases = [{ parent: pulumi.createUrn(name, "talos-fleet:index:Cluster", parentOf(opts)) }];
    const secrets = secretsOf(name, args, { parent: this, aliases });
    const rendering = prepare(unlessCircular(resolveArguments({ ...args, secrets }), args), (given) => {
      if (!args.secrets) refuseReplacement(opts);
      refuseMisplacedRotation(args);
      refuseInertOptions(opts, Object.keys(CLUSTER_CONFIGURATION_ARGUMENTS.fields));
      readAllowed(given.values.allowChanges);
      return renderInventory(given, Object.keys(CLUSTER_CONFIGURATION_FIELDS));
    });
    const children = new Children(this, name, rendering, opts?.deletedWith);

    // The `allowChanges` of each Cluster that takes this configuration.
    const takers: unknown[] = [];
    let schematics: Promise<readonly TalosResource[]> | undefined;
    const declare = (id: string, isNode: boolean) =>
      declareConfiguration(children, id, async ({ given }) => {
        const theirs = (await resolve<GuardedChange[][]>(takers)).value.flat().filter(Boolean);
        const allowChanges = [readAllowed(given.values.allowChanges), theirs].flat();
        return { allowChanges, isApplied: isNode && takers.length > 0, after: await schematics };
      });
    const configurations = new Map(nodes.map((node) => [node.name, declare(node.name, true)]));
    const poolConfigurations = pools.map((pool) => declare(poolId(pool), false));
    // They are this component's children, since those of a Cluster may have to wait for its VMs.
    const registerSchematics = () =>
      (schematics ??= rendering.then(
        (rendered) => declareSchematics(children, rendered),
        () => [],
      ));
    if (currentHost().finishesEachFirst) void registerSchematics();
    handovers.set(this, (allowChanges) => {
      takers.push(allowChanges);
      const planned = children.planned;
      planned.catch(() => undefined);
      return {
        nodes,
        rendering: planned,
        configurations,
        pools: poolConfigurations,
        schematics: registerSchematics(),
        args,
      };
    });

    this.secrets = secrets;
    this.configs = Object.fromEntries([...configurations].map(([id, each]) => [id, textOf(each, rendering, id)]));
    this.pools = Object.fromEntries(
      pools.map((pool, index) => [pool, textOf(poolConfigurations[index]!, rendering, poolId(pool))]),
    );
    if (!children.first) throw new ConfigError([{ path: "nodes", message: "is empty, and there are no pools" }]);
    afterRegistration(children.first, async () => {
      const rendered = await rendering;
      for (const warning of rendered.warnings) warn(this, warning);
      if (!schematics && schematicsOf(rendered).length > 0) warn(this, UNREGISTERED);
    });
    this.registerOutputs({});
  }
}

const UNREGISTERED =
  "the configs name a schematic, which is registered when a Cluster takes this configuration. " +
  "If none does, declare an ImageSchematic for it";

/** In a URN, the stack is no parent. */
const parentOf = (opts?: pulumi.ResourceOptions) =>
  opts?.parent === pulumi.runtime.getStackResource() ? undefined : opts?.parent;

function readAllowed(allowChanges: unknown): GuardedChange[] {
  const fields = { allowChanges: allowChangesField };
  return readArguments<{ allowChanges: GuardedChange[] }>({ allowChanges }, { fields, required: [] }).allowChanges;
}

/**
 * The text of the given secrets, or of new ones.
 * @internal
 */
export function secretsOf(
  name: string,
  { secrets, talosVersion, rotateCAs, pools }: Pick<ClusterArgs, "secrets" | "talosVersion" | "rotateCAs" | "pools">,
  opts: pulumi.CustomResourceOptions,
): pulumi.Output<string> {
  const source = secrets ?? new ClusterSecrets(name, { talosVersion, rotateCAs }, opts);
  if (source instanceof ClusterSecrets && Object.keys(pools ?? {}).length > 0) pooled.add(source);
  return pulumi.secret(source instanceof ClusterSecrets ? source.text : source);
}

/**
 * Throws if a component that does not make the secrets is asked to rotate them.
 * @internal
 */
export function refuseMisplacedRotation({ secrets, rotateCAs }: Pick<ClusterArgs, "secrets" | "rotateCAs">): void {
  if (!secrets || !rotateCAs) return;
  const fix = "give it to the ClusterSecrets, in the stack that has them";
  throw new ConfigError([{ path: "rotateCAs", message: "cannot be given with `secrets`", fix }]);
}

/**
 * The rendered configs, for a Cluster. That then prints the nodes' changes, so that each shows once.
 * @internal
 */
export function takeConfiguration(configuration: ClusterConfiguration, allowChanges: unknown): Handover {
  const take = handovers.get(configuration);
  if (take) return take(allowChanges);
  throw new ConfigError([{ path: "configuration", message: "is not a ClusterConfiguration" }]);
}
