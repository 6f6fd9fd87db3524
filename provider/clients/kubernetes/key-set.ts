import type { KubernetesClient } from "./client";
import { hasStatus } from "./error";

const CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps";

/** A set of keys that outlasts a run, kept in a ConfigMap of kube-system. The first `add` creates the ConfigMap. */
export class KeySet {
  readonly #path: string;

  constructor(
    private readonly client: KubernetesClient,
    private readonly name: string,
  ) {
    this.#path = `${CONFIG_MAPS}/${name}`;
  }

  async read(): Promise<string[]> {
    return Object.keys((await this.client.find<{ data?: object }>(this.#path))?.data ?? {});
  }

  async add(key: string): Promise<void> {
    const data = { [key]: "" };
    try {
      await this.client.patch(this.#path, { data });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      await this.client.request("POST", CONFIG_MAPS, { body: { metadata: { name: this.name }, data } });
    }
  }

  async remove(key: string): Promise<void> {
    await this.client.patch(this.#path, { data: { [key]: null } });
  }
}
