import type { KubernetesClient } from "./client";
import { hasStatus } from "./error";
import { type WaitOptions, waitUntil } from "./wait";

/** Rejects, naming the failed checks, unless the API server is ready. That needs no CNI and no Node. */
export async function checkApiReady(client: KubernetesClient): Promise<void> {
  await client.request("GET", "/readyz");
}

export function waitForApi(client: KubernetesClient, options: WaitOptions): Promise<void> {
  return waitUntil("The Kubernetes API was not ready", options, async () => {
    try {
      await checkApiReady(client);
      return undefined;
    } catch (error) {
      // A starting server refuses users whose roles it has not loaded yet.
      if (hasStatus(error, 401, 403)) return error.message;
      throw error;
    }
  });
}

/** The API server's version, such as `v1.34.1`. */
export async function apiVersion(client: KubernetesClient): Promise<string> {
  return (await client.request<{ gitVersion: string }>("GET", "/version")).gitVersion;
}
