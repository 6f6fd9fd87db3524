import type { KubernetesClient } from "./client";

/** Rejects, naming the failed checks, unless the API server is ready. That needs no CNI and no Node. */
export async function checkApiReady(client: KubernetesClient): Promise<void> {
  await client.request("GET", "/readyz");
}
