// Which children a Cluster has, and in what order the engine takes them.
import type * as pulumi from "@pulumi/pulumi";
import { type listNodes, poolId } from "../../provider/inventory";
import type { RosterEntry } from "../../provider/plan/removal";
import { rotatingOf } from "../dynamic/arguments";
import { CONFIGURATION } from "../dynamic/configuration";
import { addressesOf, type Neighbour } from "../dynamic/neighbours";
import { propertyOf, registered, type TalosResource } from "../dynamic/resource";
import { BOOTSTRAP, bootstrapOf, HEALTH } from "../dynamic/steps";
import type { Children } from "./children";
import type { Handover } from "./cluster-configuration";
import type { ClusterPlan } from "./plan";
import { declareConfiguration, declareSchematics } from "./rendered-parts";
import { listOf, Roll } from "./roll";
import { ROTATION, rotationOf } from "./rotation";
import * as steps from "./steps";
import { printSummary } from "./summary";

export interface Parts {
  readonly configurations: ReadonlyMap<string, TalosResource>;
  readonly machines: ReadonlyMap<string, TalosResource>;
  /** The configuration of each pool, in the inventory's order. */
  readonly pools: readonly TalosResource[];
  /** The CaRotation, if the secrets have ever been rotated. */
  readonly rotations: Promise<TalosResource[]>;
  /** The final health check. */
  readonly health: TalosResource;
}

export function declareParts(
  children: Children,
  nodes: ReturnType<typeof listNodes>,
  neighbours: () => Neighbour[],
  pools: readonly string[],
  handover?: Handover,
): Parts {
  const controlPlanes = nodes.filter(({ type }) => type !== "worker").map(({ name }) => name);
  const workers = nodes.filter(({ type }) => type === "worker").map(({ name }) => name);
  const hasInit = nodes.some(({ type }) => type === "init");
  const isPool = controlPlanes.length === 0;

  const claim = children.declare(steps.CLAIM, undefined, steps.claimOf);
  const owner = async () => (await propertyOf<string>(claim, "owner"))!;
  const configurations =
    handover?.configurations ?? new Map(nodes.map(({ name }) => [name, configuration(children, name, claim)]));
  let declared = handover?.schematics;
  const schematics = (plan: ClusterPlan) =>
    (declared ??= registered(claim).then(() => declareSchematics(children, plan)));
  const pool = (id: string) =>
    declareConfiguration(children, id, async (plan) => ({
      allowChanges: plan.options.allowChanges,
      after: await schematics(plan),
    }));
  const poolConfigurations = handover?.pools ?? pools.map((name) => pool(poolId(name)));
  // Only the secrets know whether they have been rotated. A pool's config may refuse that, so it is checked first.
  const rotations = children.planning.then(
    ({ given }) => {
      const build = async (plan: ClusterPlan) => {
        await Promise.all(poolConfigurations.map(registered));
        const prepared = rotationOf(plan, await owner(), await listOf<RosterEntry>(claim, "holders"));
        return { ...prepared, dependsOn: [claim, ...steps.sourcesOf(plan), ...steps.sourcesOf(plan, controlPlanes)] };
      };
      return given.bundle?.rotation ? [children.declare(ROTATION, undefined, build)] : [];
    },
    () => [],
  );
  const membership = children.declare(steps.MEMBERSHIP, undefined, async (plan) => {
    await registered(claim);
    const dependsOn = [
      claim,
      ...steps.sourcesOf(plan),
      ...steps.sourcesOf(plan, controlPlanes),
      ...(await schematics(plan)),
      ...(await rotations),
    ];
    return { ...steps.membershipOf(plan, addressesOf(neighbours())), dependsOn };
  });
  const upgrade = isPool
    ? undefined
    : children.declare(steps.CONTROL_PLANE, undefined, async (plan) => steps.controlPlaneOf(plan, await owner()), [
        membership,
      ]);

  const roll = new Roll(children, { claim, membership, upgrade, configurations });
  const start = async ({ reach, controlPlanes: peers, nodes: planned, restore, options }: ClusterPlan) =>
    bootstrapOf({
      ...reach,
      name: children.name,
      controlPlanes: peers.map((peer) => ({ ...peer, locked: planned.get(peer.name)?.locked })),
      departing: await roll.departing,
      hasInit,
      restore,
      health: options.health,
      newcomers: restore && (await roll.newAmong(controlPlanes)),
    });
  const bootstrap =
    upgrade && children.declare(BOOTSTRAP, undefined, start, roll.addControlPlanes(controlPlanes, upgrade));
  const rolled = [bootstrap ?? membership, ...roll.addWorkers(workers, bootstrap ?? membership)];

  const manifests = isPool
    ? undefined
    : children.declare(steps.MANIFESTS, undefined, (plan) => steps.manifestsOf(plan, children.name), rolled);
  const health = children.declare(HEALTH, undefined, steps.finalHealthOf, manifests ? [manifests] : rolled);
  const depart = async (plan: ClusterPlan) => {
    await registered(health);
    return steps.departuresOf(plan, {
      owner: await owner(),
      known: await roll.known(),
      locked: await roll.locked(),
      elsewhere: addressesOf(neighbours()),
    });
  };
  const departures = children.declare(steps.DEPARTURES, undefined, depart, [health]);

  const others = [claim, membership, upgrade, bootstrap, manifests, departures].filter((each) => each !== undefined);
  printSummary(
    children,
    roll.machines,
    rotations.then((first) => [...first, ...others]),
  );
  return { configurations, pools: poolConfigurations, rotations, machines: roll.machines, health };
}

function configuration(children: Children, node: string, claim: pulumi.Resource): TalosResource {
  return children.declare({ ...CONFIGURATION, isQuiet: true }, node, async (plan) => {
    // The Claim has the better message for other secrets, so it is checked first.
    await registered(claim);
    const { view, digest } = plan.nodes.get(node)!.configuration;
    const transient = {
      allowChanges: plan.options.allowChanges,
      secretsAreNew: plan.given.secretsAreNew,
      rotating: rotatingOf(plan.given, true),
    };
    return { inputs: { view, digest }, transient, dependsOn: steps.secretsSourcesOf(plan) };
  });
}
