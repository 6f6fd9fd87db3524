// Pulling images ahead of the change that needs them.
import { mayRetryPull, TalosError } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import { NotYet, type Operation } from "./operation";

/** Talos tries each pull once, so a registry's passing trouble is waited out here. */
function persistently<T>(operation: Operation, at: Peer, image: string, pull: () => Promise<T>): Promise<T> {
  return operation.until(`${label(at)} to pull ${image}`, async () => {
    try {
      return await pull();
    } catch (error) {
      if (!(error instanceof TalosError && error.kind === "refused")) throw error;
      throw mayRetryPull(error)
        ? new NotYet(error.reason)
        : new Error(`${label(at)} cannot pull ${image}: ${error.reason}`);
    }
  });
}

/** Returns the name to give to `install`. */
export function pullInstaller(operation: Operation, at: Peer, image: string): Promise<string> {
  return persistently(operation, at, image, () =>
    operation.connect(at).pullImage(image, { timeoutMs: operation.timeoutMs }),
  );
}

/** So that a wrong image fails while the old one still runs. The kubelet's namespace is `system`, and a pod's `cri`. */
export async function prePull(operation: Operation, at: Peer, image: string, namespace: "cri" | "system") {
  await persistently(operation, at, image, () =>
    operation.connect(at).prePullImage(image, { namespace, timeoutMs: operation.timeoutMs }),
  );
}
