import type { RequestOptions } from "node:https";
import path from "node:path";
import { ConfigError } from "../../core/problem";
import { addressOf, proxyFor } from "../proxy";

/** `file` is where the text is from: the paths in it start there. */
export type KubeconfigSource = { text: string; file?: string } | { inCluster: true };

/** Where the API server is, and how to authenticate to it. */
export interface Access {
  readonly server: URL;
  readonly proxied: boolean;
  /** Asked for each request, since token files and credential plugins renew what they give. */
  credentials(): Promise<RequestOptions>;
}

/** The library's own errors quote the kubeconfig and a plugin's output, so none of them is passed on. */
export async function loadKubeconfig(source: KubeconfigSource, serverOverride?: string): Promise<Access> {
  const file = "file" in source ? source.file : undefined;
  const name = file ?? "kubeconfig";
  const refuse = (message: string, line?: number) => new ConfigError([{ message, source: { name, line } }]);
  if ("inCluster" in source && !process.env.KUBERNETES_SERVICE_HOST) {
    throw refuse("none is given, and this is not a pod: KUBERNETES_SERVICE_HOST is not set");
  }

  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  try {
    if ("inCluster" in source) config.loadFromCluster();
    else config.loadFromString(source.text);
  } catch (error) {
    const { mark, message } = error as { mark?: { line: number }; message: string };
    if (mark) throw refuse("is not valid YAML", mark.line + 1);
    throw refuse(/^[\w.[\]]+ is missing$/.test(message) ? message : "is not a kubeconfig");
  }
  if (file) config.makePathsAbsolute(path.dirname(file));

  const context = config.getCurrentContext();
  if (!context) throw refuse("has no current-context");
  const [cluster, user] = [config.getCurrentCluster(), config.getCurrentUser()];
  if (!cluster || !user) throw refuse(`has no ${cluster ? "user" : "cluster"} for its current context "${context}"`);
  const server = URL.parse(serverOverride ?? cluster.server);
  if (server?.protocol !== "https:") throw refuse("the API server's address must be an https:// URL");

  // As in kubectl, the kubeconfig's own proxy-url wins. The library dials through whichever the cluster has.
  const proxyUrl = cluster.proxyUrl || proxyFor(addressOf(server))?.href;
  config.clusters = [{ ...cluster, server: server.href, proxyUrl }];

  return {
    server,
    proxied: Boolean(proxyUrl),
    async credentials() {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options).catch((error: NodeJS.ErrnoException) => {
        const cause = error.path ? `: ${error.path}: ${error.code}` : "";
        throw refuse(`cannot get the credentials of user "${user.name}"${cause}`);
      });
      return options;
    },
  };
}
