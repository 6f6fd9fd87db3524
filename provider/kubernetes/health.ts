import type { KubernetesClient } from "./client";

/** Rejects, naming the failed checks, unless the API server is ready. That needs no CNI and no Node. */
export async function checkApiReady(client: KubernetesClient): Promise<void> {
  await client.request("GET", "/readyz");
}

/** The API server's version, such as `v1.34.1`. */
export async function apiVersion(client: KubernetesClient): Promise<string> {
  return (await client.request<{ gitVersion: string }>("GET", "/version")).gitVersion;
}
