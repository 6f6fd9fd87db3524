import { ApiServer, type ApiServerOptions } from "./api-server";
import { Kubelets } from "./kubelets";

export type { ApiServer, ApiServerOptions, Kubelets };
export type { KubeletReport } from "./kubelets";

export interface SimulatedKubernetes {
  readonly api: ApiServer;
  readonly kubelets: Kubelets;
  /** Ends the programs and removes their files. */
  stop(): Promise<void>;
}

/** Starts `etcd` and `kube-apiserver` from PATH on loopback, and resolves once the API is ready. */
export async function startKubernetes(options: ApiServerOptions): Promise<SimulatedKubernetes> {
  const api = await ApiServer.start(options);
  const kubelets = new Kubelets(api);
  return {
    api,
    kubelets,
    async stop() {
      await kubelets.stop();
      await api.stop();
    },
  };
}
