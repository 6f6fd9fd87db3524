// Runs after a Cluster's roll. Talos creates its bootstrap manifests, such as kube-proxy, but never updates them.
import { createHmac } from "node:crypto";
import { declaredManifests, foreseeManifests } from "../clients/kubernetes";
import { describeObject } from "../clients/kubernetes/objects";
import { type Config, documentKind } from "../config/document";
import { canonicalText } from "../config/redact/view-text";
import { messageOf } from "../core/problem";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { type Value, valueAt } from "../core/value";
import { readConfig } from "../operations/look";
import { foreseeSync, type ManifestSource, syncBootstrapManifests } from "../operations/manifests";
import { Operation, REFRESH_TIMEOUT } from "../operations/operation";
import { type HealthLevel, usesKubernetes } from "../plan/peer";
import { hasStep, planOf, type PlanStep, type PlanWarning, stepOf } from "../plan/plan";
import { type CheckContext, type Lifecycle, PartialFailure } from "./lifecycle";
import { discreetly, operate, type Reach, scrubberOf, sightOf, surveyingOf } from "./reach";

/** Keyed digests by what they are of: an object of an inline manifest, a URL, or the settings of Talos's own. */
type Contents = Readonly<Record<string, string>>;

export interface ManifestSyncInputs {
  /** The images of the API server and of kube-proxy. */
  readonly images: readonly string[];
  readonly health: HealthLevel;
  readonly prune?: boolean;
  /** `check` sets it. State of format 1 has none. */
  readonly contents?: Contents;
}

export interface ManifestSyncOutputs extends ManifestSyncInputs {
  /** A change has not been synced: the sync failed, the health level never contacts Kubernetes, or the config is staged. */
  readonly owed: boolean;
}

export interface ManifestSyncRun extends Reach, Omit<ManifestSource, "config" | "prune"> {
  readonly name: string;
  /** The first control plane's config. */
  readonly text: string;
  readonly osVersion: string;
}

const OWN = "Talos's own manifests";

const LEFT_UNDONE =
  "keeps its old kube-proxy and other bootstrap manifests, since this health level never contacts Kubernetes. " +
  'Run `talosctl upgrade-k8s`, or an `up` with health: "kubernetes-api"';

export const manifestSync: Lifecycle<ManifestSyncInputs, ManifestSyncOutputs, ManifestSyncRun> = {
  check: (olds, news, context) => discreetly(context.transient.access, () => check(olds, news, context)),

  diff: (olds, news) =>
    String(olds.images) !== String(news.images) ||
    olds.health !== news.health ||
    olds.prune !== news.prune ||
    (olds.owed && usesKubernetes(news.health)) ||
    (olds.contents !== undefined && JSON.stringify(olds.contents) !== JSON.stringify(news.contents)),

  async apply(olds, news, context) {
    const { plan, transient: run } = context;
    const isDue =
      olds?.owed ||
      plan.warnings.some(({ kind }) => kind === "pending") ||
      plan.steps.some(({ possible }) => !possible);
    if (!isDue || !usesKubernetes(news.health)) return { ...news, owed: isDue };
    const synced = await operate(olds, context, (operation) =>
      syncBootstrapManifests(operation, {
        ...run,
        config: readConfig(operation, run.text, run.osVersion),
        prune: hasStep(plan.steps, "prune-manifest"),
      }),
    ).catch((error: unknown) => {
      // Some objects may have changed, so a program that is reverted must sync too.
      throw new PartialFailure(messageOf(error), { ...(olds ?? news), owed: true });
    });
    return { ...news, owed: !synced };
  },
};

async function check(
  olds: ManifestSyncInputs | undefined,
  news: ManifestSyncInputs,
  context: CheckContext<ManifestSyncRun>,
) {
  const { name, text, osVersion, controlPlanes, access } = context.transient;
  const apply = (what: string, possible?: boolean) => stepOf("apply-manifest", name, `apply ${what}`, possible);
  if (isUnknown(text) || isUnknown(access.hashKey)) {
    const steps = olds && usesKubernetes(news.health) ? [apply("the bootstrap manifests, if they change", true)] : [];
    return { inputs: { ...news, contents: UNKNOWN as unknown as Contents }, plan: planOf({ steps }), isForecast: true };
  }
  const config = readConfig(undefined, text, osVersion);
  const contents = contentsOf(config, access);
  const seen = olds?.contents ? undefined : await sightOf(context, controlPlanes[0]!);
  const before =
    olds?.contents ?? (seen?.state === "configured" && seen.hasEtcdData ? contentsOf(seen.active, access) : contents);
  const changed = Object.keys(contents).filter((key) => before[key] !== contents[key]);
  const dropped = Object.keys(before).filter((key) => !Object.hasOwn(contents, key));
  const moves = olds !== undefined && String(olds.images) !== String(news.images);
  const inputs = { ...news, contents };

  const isDue =
    moves || changed.length > 0 || (news.prune === true && (dropped.length > 0 || (olds !== undefined && !olds.prune)));
  const warning = (kind: PlanWarning["kind"], message: string) => ({ kind, node: name, message });
  if (!usesKubernetes(news.health))
    return { inputs, plan: planOf({ warnings: isDue ? [warning("pending", LEFT_UNDONE)] : [] }) };
  // An earlier sync may have pruned nothing, for want of a download.
  const asks = (isDue || (news.prune === true && olds !== undefined)) && !surveyingOf(context).readsNothing;
  const live = asks
    ? await Operation.run(context.session, access, REFRESH_TIMEOUT, (operation) =>
        foreseeSync(operation, { ...context.transient, config, prune: news.prune === true }),
      )
    : undefined;
  const prunes = news.prune === true && live?.hasInventory !== false;
  const way = news.prune
    ? "Talos lists what can be pruned only from 1.13, so delete it with kubectl"
    : "To delete it, set pruneManifests: true";
  const kept = prunes
    ? []
    : dropped.map((what) => warning("other", `keeps ${what}, which is no longer in the config. ${way}`));
  if (!isDue && !live?.pruned.length) {
    const steps =
      olds && !usesKubernetes(olds.health)
        ? [apply("the bootstrap manifests, if an earlier change left them behind", true)]
        : [];
    return { inputs, plan: planOf({ steps, warnings: kept }) };
  }

  const applied = [...new Set([...changed.filter((key) => key !== OWN), ...(live?.updated ?? [])])].sort();
  // The update plans after the roll, when the node has rendered its new manifests. It prunes only what it then names.
  const changesOwn = moves || changed.includes(OWN);
  const unseen = [
    ...(!live || live.lacksDownload ? dropped : []),
    ...(changesOwn ? [`those of ${OWN} that the new config no longer has`] : []),
  ];
  const guessed = prunes && context.isPreview ? unseen : [];
  const steps: PlanStep[] = [
    apply(`those of ${OWN} that differ, such as the DaemonSet kube-system/kube-proxy`),
    ...applied.map((what) => apply(what)),
    ...(live?.pruned ?? []).map((what) => stepOf("prune-manifest", name, `PRUNE ${what}`)),
    ...guessed.map((what) => stepOf("prune-manifest", name, `PRUNE ${what}`, true)),
  ];
  return { inputs, plan: planOf({ steps, warnings: kept }), isForecast: !live || guessed.length > 0 };
}

const OWN_SETTINGS = ["KubeProxyConfig", "KubeCoreDNSConfig", "KubeFlannelCNIConfig", "KubeNetworkConfig"];

function contentsOf(config: Config, access: Reach["access"]): Contents {
  const scrub = scrubberOf(access);
  const declared = declaredManifests(config);
  const own = [
    ...["proxy", "coreDNS", "network"].map((key) => valueAt(config[0], ["cluster", key]) ?? null),
    ...config.filter((document) => OWN_SETTINGS.includes(documentKind(document))),
  ];
  const entries: [string, Value][] = [
    [OWN, own],
    ...declared
      .filter(({ text }) => text === undefined)
      .map(({ id, label }): [string, Value] => [`the manifests at ${label}`, id]),
    ...foreseeManifests([], declared).flatMap(({ objects }) =>
      objects.map((object): [string, Value] => [describeObject(object), object as unknown as Value]),
    ),
  ];
  const digest = (value: Value) =>
    createHmac("sha256", access.hashKey).update(canonicalText(value)).digest("hex").slice(0, 16);
  return Object.fromEntries(
    entries.map(([what, value]) => [scrub(what), digest(value)] as const).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
