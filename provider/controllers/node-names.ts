import { inParallel, type WaitOptions, waitUntil } from "../clients/kubernetes/wait";
import { type Credentials, TalosClient, TalosError } from "../clients/talos";
import type { Peer } from "../plan/peer";

/** Asks each machine under which name its kubelet registers. Without a hostname in the config, only the machine knows. */
export async function nodeNamesOf(
  machines: readonly Peer[],
  credentials: Credentials,
  wait: WaitOptions,
): Promise<Record<string, string>> {
  const names = new Map<string, string>();
  await inParallel(machines, async ({ name, ...target }) => {
    const client = TalosClient.connect(target, credentials);
    const ask = async () => {
      try {
        const nodeName = await client.nodename();
        if (nodeName === undefined) return "it has none yet";
        names.set(name, nodeName);
        return undefined;
      } catch (error) {
        if (error instanceof TalosError) return error.reason;
        throw error;
      }
    };
    await waitUntil(`${name} did not give its Node's name`, wait, ask).finally(() => client.close());
  });
  return Object.fromEntries(machines.map(({ name }) => [name, names.get(name)!]));
}
