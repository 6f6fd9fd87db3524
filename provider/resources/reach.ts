// How a lifecycle reaches a cluster's machines: to look at them in `check`, and to work on them afterwards.
import { printable } from "../config/diff";
import { Secrecy } from "../config/redact";
import { ConfigError } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import type { Access } from "../operations/access";
import { Operation } from "../operations/operation";
import { lookAt, lookAtAll, type Surveying } from "../operations/survey";
import { canonicalAddress, type Peer } from "../plan/peer";
import type { Plan } from "../plan/plan";
import type { Backup } from "../plan/recovery";
import type { Sight } from "../plan/sight";
import type { ApplyContext, CheckContext } from "./lifecycle";

/** The limit of each wait, in seconds, by what the engine is doing to the resource. */
export interface Timeouts {
  readonly create: number;
  readonly update: number;
  readonly delete: number;
}

/** What every resource that contacts machines is told for one run. */
export interface Reach {
  readonly access: Access;
  readonly timeouts: Timeouts;
  readonly offlinePreview?: boolean;
  /** The secrets are yet to be generated. */
  readonly secretsAreNew?: boolean;
  /** Random, and the same for all resources of one Cluster in one run of the program. */
  readonly clusterRun?: string;
  /** Of a Cluster that has asked for it. */
  readonly backup?: Backup;
}

export function surveyingOf({ session, transient, isPreview, isOffline }: CheckContext<Reach>): Surveying {
  const { access, secretsAreNew, offlinePreview } = transient;
  const readsNothing = isOffline || (isPreview && offlinePreview !== false && offlinePreview !== undefined);
  return { session, access: hasUnknown(access) ? undefined : access, secretsAreNew, isPreview, readsNothing };
}

const keyOf = ({ clusterRun }: Reach, { node, endpoint }: Peer) =>
  `${clusterRun} ${canonicalAddress(node)} ${endpoint}`;

/** Looks at all machines of a Cluster before any is changed, so that a preview and an update plan from the same. */
export async function surveyCluster(
  context: CheckContext<Reach>,
  machines: readonly (Peer & { controlPlane: boolean })[],
) {
  const sights = await lookAtAll(surveyingOf(context), machines);
  machines.forEach((machine, index) => context.session.looks.set(keyOf(context.transient, machine), sights[index]!));
  return sights;
}

/** What the Cluster's survey found at this address, or else a look now. */
export async function sightOf(context: CheckContext<Reach>, peer: Peer): Promise<Sight> {
  const { session, transient } = context;
  const key = keyOf(transient, peer);
  const sight = session.looks.get(key) ?? (await lookAt(surveyingOf(context), peer));
  if (transient.clusterRun) session.looks.set(key, sight);
  return sight;
}

export const sightsOf = (context: CheckContext<Reach>, peers: readonly Peer[]) =>
  Promise.all(peers.map((peer) => sightOf(context, peer)));

/** Runs a create or an update. */
export function operate<T>(
  olds: unknown,
  { session, transient }: ApplyContext<Reach>,
  work: (operation: Operation) => Promise<T>,
) {
  return Operation.run(session, transient.access, olds ? transient.timeouts.update : transient.timeouts.create, work);
}

/** Takes the secrets out of a text. */
export function scrubberOf({ secrecy, hidden }: Pick<Access, "secrecy" | "hidden">): (text: string) => string {
  const all = [Secrecy.of(hidden.map((value) => ({ path: ["node"], value }))), Secrecy.fromStored(secrecy)];
  return (text) => all.reduce((scrubbed, each) => each.scrub(scrubbed), text);
}

/** Runs a check, and takes the secrets out of its refusal and its plan. An old view may hold what is secret now. */
export async function discreetly<Result extends { plan?: Plan }>(
  access: Pick<Access, "secrecy" | "hidden">,
  check: () => Result | Promise<Result>,
): Promise<Result> {
  let scrubber: ((text: string) => string) | undefined;
  const scrub = (text: string) => (scrubber ??= scrubberOf(access))(text).replace(/.+/g, printable);
  try {
    const checked = await check();
    const { plan } = checked;
    if (!plan) return checked;
    const steps = plan.steps.map(({ action, node, description, possible }) => ({
      action,
      node,
      description: scrub(description),
      possible,
    }));
    const warnings = plan.warnings.map((warning) => ({ ...warning, message: scrub(warning.message) }));
    return { ...checked, plan: { changes: plan.changes.map(scrub), steps, warnings } };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(
      error.problems.map(({ message, fix, source, ...place }) => ({
        ...place,
        message: scrub(message),
        fix: fix && scrub(fix),
        source: source && { ...source, name: scrub(source.name) },
      })),
    );
  }
}
