// What a cluster still uses of the APIs that a Kubernetes upgrade takes away.
import { tryParseVersion, type Version } from "../../core/version";
import type { KubernetesClient } from "./client";
import { hasStatus } from "./error";
import { type KubernetesObject, qualifiedName } from "./objects";

export interface RemovedApiUse {
  /** Objects exist that the new release has no API for. As in `talosctl upgrade-k8s`, these stop the upgrade. */
  refusals: string[];
  /** Some client has called an API version that the new release lacks, since the API server last started. */
  warnings: string[];
}

/** The resources that went with no successor, by the first minor release without them. */
const REMOVED: readonly (readonly [minor: number, apiVersion: string, resource: string])[] = [
  [25, "policy/v1beta1", "podsecuritypolicies"],
  [29, "networking.k8s.io/v1alpha1", "clustercidrs"],
  [32, "resource.k8s.io/v1alpha3", "podschedulingcontexts"],
  [37, "scheduling.k8s.io/v1alpha2", "workloads"],
  [37, "scheduling.k8s.io/v1alpha2", "podgroups"],
];
const NAMES_SHOWN = 5;

/** It only reads. `from` is the release that the API server runs. */
export async function findRemovedApis(client: KubernetesClient, from: Version, to: Version): Promise<RemovedApiUse> {
  const isCrossed = (minor: number | undefined) => minor !== undefined && from.minor < minor && minor <= to.minor;
  const use: RemovedApiUse = { refusals: [], warnings: [] };
  if (to.minor <= from.minor) return use;

  const removed = REMOVED.filter(([minor]) => isCrossed(minor));
  for (const [minor, apiVersion, resource] of removed) {
    const names = await namesIn(client, `/apis/${apiVersion}/${resource}`);
    if (names.length === 0) continue;
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
    use.refusals.push(
      `Kubernetes 1.${minor} removes ${resource} (${apiVersion}), and the cluster still has ` +
        `${names.slice(0, NAMES_SHOWN).join(", ")}${more}. Delete them first`,
    );
  }

  for (const { group, version, resource, removed_release: release } of await deprecatedCalls(client)) {
    const apiVersion = group ? `${group}/${version}` : version;
    // The listing above is such a call too.
    const isOurs = removed.some(([, ...api]) => api[0] === apiVersion && api[1] === resource);
    if (isOurs || !isCrossed(tryParseVersion(release)?.minor)) continue;
    const warning = `Kubernetes ${release} removes ${resource} (${apiVersion}), which some client still calls`;
    if (!use.warnings.includes(warning)) use.warnings.push(warning);
  }
  return use;
}

async function namesIn(client: KubernetesClient, collection: string): Promise<string[]> {
  try {
    return (await client.list<KubernetesObject>(collection)).items.map(qualifiedName);
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}

/** The labels of each sample of the API server's metric for calls to deprecated APIs. */
async function deprecatedCalls(client: KubernetesClient): Promise<Record<string, string | undefined>[]> {
  const samples = (await client.request<string>("GET", "/metrics")).match(/^apiserver_requested_deprecated_apis\{.*/gm);
  return (samples ?? []).map((sample) =>
    Object.fromEntries([...sample.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key!, value])),
  );
}
