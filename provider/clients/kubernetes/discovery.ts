import type { KubernetesClient } from "./client";
import { KubernetesError } from "./error";
import type { Manifest } from "./objects";

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

/** Where an object lives. `namespace` is empty for a kind that has none, whatever the manifest says. */
export interface Location {
  collection: string;
  path: string;
  namespace: string;
}

/** Finds the URL of an object of any kind, asking the API server once for each group and version. */
export class Discovery {
  readonly #resources = new Map<string, ApiResource[]>();

  constructor(private readonly client: KubernetesClient) {}

  async serves({ apiVersion, kind }: Manifest): Promise<boolean> {
    return (await this.#resource(apiVersion, kind)) !== undefined;
  }

  async locate({ apiVersion, kind, metadata }: Manifest): Promise<Location> {
    const resource = await this.#resource(apiVersion, kind);
    // Transient, since a definition that was just applied takes a moment to be served.
    if (!resource) throw new KubernetesError(`the API server does not serve ${kind} in ${apiVersion}`);
    const namespace = resource.namespaced ? metadata.namespace || "default" : "";
    const collection = `${rootOf(apiVersion)}${namespace && `/namespaces/${encodeURIComponent(namespace)}`}/${resource.name}`;
    return { collection, path: `${collection}/${encodeURIComponent(metadata.name)}`, namespace };
  }

  /** An `apiVersion` in which the server has this kind. The core group is the empty string. */
  async servedVersion(group: string, kind: string): Promise<string | undefined> {
    const found = group
      ? await this.client.find<{ versions: { groupVersion: string }[] }>(`/apis/${group}`)
      : undefined;
    for (const { groupVersion } of group ? (found?.versions ?? []) : [{ groupVersion: "v1" }]) {
      if (await this.#resource(groupVersion, kind)) return groupVersion;
    }
    return undefined;
  }

  async #resource(apiVersion: string, kind: string): Promise<ApiResource | undefined> {
    const known = () => this.#resources.get(apiVersion)?.find((it) => it.kind === kind && !it.name.includes("/"));
    if (!known()) {
      const list = await this.client.find<{ resources: ApiResource[] }>(rootOf(apiVersion));
      this.#resources.set(apiVersion, list?.resources ?? []);
    }
    return known();
  }
}

const rootOf = (apiVersion: string) => (apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`);
