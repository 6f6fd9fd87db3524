// `restoreFrom`: whether a run restores etcd, and the check of the file before that.
import { checkSnapshot } from "../clients/files/snapshot";
import { ConfigError } from "../core/problem";
import { described, either, flag, object, withDefault, withDefaultNote } from "../core/shape";
import { hasUnknown } from "../core/unknown";
import { lookAt } from "../operations/survey";
import type { Peer } from "../plan/peer";
import { planOf, type PlanWarning } from "../plan/plan";
import { holdsEtcdData, lacksEtcdData, type Restore, restoreStep } from "../plan/recovery";
import { type Sight, UNREAD } from "../plan/sight";
import { someText } from "./arguments";
import type { CheckContext } from "./lifecycle";
import { type Reach, sightOf, sightsOf, surveyingOf } from "./reach";

export const restoreFromField = described(
  "A snapshot from which to start etcd when no control plane has etcd data. While one has, the file is not read.",
  withDefaultNote(
    "a new cluster starts with an empty etcd",
    either(
      someText,
      object(
        {
          file: described("The snapshot. A relative path starts at the project.", someText),
          identityFile: described(
            "For an encrypted snapshot: a key file as age-keygen writes it. Default: none.",
            someText,
          ),
          identity: described("In place of identityFile: the age secret key itself. Default: none.", {
            ...someText,
            secret: true,
          }),
          skipHashCheck: described(
            "Accepts a plain copy of etcd's database, which has no digest to show damage.",
            withDefault(false, flag),
          ),
        },
        "file",
      ),
    ),
  ),
);

export interface RestoreRun extends Reach {
  readonly restore?: Restore;
  /** A control plane of type `init` starts etcd by itself. */
  readonly hasInit?: boolean;
}

export interface ControlPlanes {
  readonly controlPlanes: readonly Peer[];
  /** Control planes that the program has dropped or replaced. One that answers may still hold the cluster's etcd. */
  readonly departing?: readonly Peer[];
  /** The names of the control planes whose machines are new in this run, and so blank even if they are silent. */
  readonly newcomers?: readonly string[];
}

/** For a Cluster's step before the roll: whether the machines show that this run is going to restore. */
export async function willRestore(context: CheckContext<RestoreRun>, machines: ControlPlanes): Promise<boolean> {
  const { controlPlanes, departing = [], newcomers = [] } = machines;
  if (!context.transient.restore || surveyingOf(context).readsNothing) return false;
  const [own, leaving] = await Promise.all([sightsOf(context, controlPlanes), sightsOf(context, departing)]);
  if ([...own, ...leaving].some(holdsEtcdData)) return false;
  return controlPlanes.every(({ name }, index) => lacksEtcdData(own[index]!) || newcomers.includes(name));
}

/** Throws unless the snapshot can be restored into this cluster. */
export async function checkRestore({ session, transient }: CheckContext<RestoreRun>): Promise<void> {
  const { restore, hasInit, secretsAreNew } = transient;
  const refuse = (message: string, fix: string) => new ConfigError([{ path: "restoreFrom", message, fix }]);
  if (hasInit) throw refuse("a control plane of type init would start an empty etcd", 'give it type: "controlplane"');
  if (secretsAreNew) {
    throw refuse(
      "the cluster would get new secrets, and a snapshot is of use only with those of the cluster that it is from",
      "give that cluster's secrets.yaml to a ClusterSecrets as `existing`",
    );
  }
  if (hasUnknown(restore)) return;
  await session.once(JSON.stringify(["restore", restore]), () => checkSnapshot(restore!).then(() => true));
}

/** Bootstrap's plan under `restoreFrom`. `isStarted`: the state says that this cluster has had an etcd. */
export async function planRestore(
  context: CheckContext<RestoreRun & ControlPlanes & { readonly name: string }>,
  isStarted: boolean,
) {
  const { name, restore, controlPlanes, departing = [], newcomers = [] } = context.transient;
  const [seen, leaving] = await Promise.all([ownSightsOf(context, controlPlanes), sightsOf(context, departing)]);
  // A VM that is about to be replaced still answers in a preview.
  const isDoomed = (peer: Peer, sight: Sight) => newcomers.includes(peer.name) && sight.state !== "blank";
  const own = seen.map((sight, index) => (isDoomed(controlPlanes[index]!, sight) ? UNREAD : sight));
  const named = (test: (sight: Sight) => boolean) =>
    controlPlanes.filter((_, index) => test(own[index]!)).map((peer) => peer.name);
  const [holders, empty] = [named(holdsEtcdData), named(lacksEtcdData)];
  const doubtful = controlPlanes.map((peer) => peer.name).filter((each) => ![...empty, ...newcomers].includes(each));
  const isLeaving = (peer: Peer) =>
    !controlPlanes.some(({ name, node }) => node === peer.node && newcomers.includes(name));
  const isHeld =
    holders.length > 0 || departing.some((peer, index) => holdsEtcdData(leaving[index]!) && isLeaving(peer));

  if (isHeld || (isStarted && doubtful.length > 0)) {
    const why =
      holders.length > 0 ? `${holders.join(", ")} still has` : `${doubtful.join(", ")} did not answer, and may have`;
    const isStranded = isStarted && empty.length > holders.length && doubtful.length > 0;
    const warning: PlanWarning = {
      kind: "other",
      node: name,
      message: `is not restored from its snapshot, since ${why} etcd data`,
    };
    return { plan: planOf({ warnings: isStranded ? [warning] : [] }) };
  }
  const isCertain = empty.length === controlPlanes.length;
  if (isCertain) await checkRestore(context);
  const isUnnamed = hasUnknown(restore!.file);
  const step = restoreStep(name, isUnnamed ? { file: "its snapshot" } : restore!, !isCertain);
  return { plan: planOf({ steps: [step] }), isForecast: !isCertain || isUnnamed };
}

/** In an update the control planes have had their turn by now, so one that was still booting is asked again. */
async function ownSightsOf(context: CheckContext<Reach>, controlPlanes: readonly Peer[]): Promise<Sight[]> {
  const first = await Promise.all(controlPlanes.map((peer) => sightOf(context, peer)));
  if (context.isPreview || !context.transient.clusterRun || first.some(holdsEtcdData)) return first;
  return Promise.all(
    first.map(async (seen, index) =>
      lacksEtcdData(seen) ? seen : lookAt(surveyingOf(context), controlPlanes[index]!),
    ),
  );
}
