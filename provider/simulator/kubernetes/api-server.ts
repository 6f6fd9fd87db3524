import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { connectKubernetes, type KubernetesClient } from "../../clients/kubernetes/client";
import { checkApiReady } from "../../clients/kubernetes/health";
import { messageOf } from "../../core/problem";
import { waitUntil } from "../../clients/kubernetes/wait";
import { formatKubeconfig, issueCertificate, issueKubernetesAdmin, type KeyPair, tlsKey } from "../../pki";
import { restoreSnapshot, takeSnapshot } from "./etcd-snapshot";
import { freePorts, onProcessEnd, type Program, startProgram } from "./program";

export interface ApiServerOptions {
  /** The Kubernetes CA, in PEM. It signs the server's certificate, and clients' are checked against it. */
  ca: KeyPair;
  /** Further CAs whose clients are accepted. Default: none. */
  acceptedCas?: readonly string[];
  /** An etcd database to start from, with or without its digest. Default: none. */
  snapshot?: Buffer;
  /** The key that signs service account tokens, in PEM. */
  serviceAccountKey: string;
  /** A port of 127.0.0.1. Default: a free one. */
  port?: number;
  /** Default: `10.96.0.0/12`. */
  serviceSubnets?: readonly string[];
  /** Admission confines each kubelet to its own objects, as in a Talos cluster. Default: true. */
  nodeRestriction?: boolean;
}

const LOOPBACK = "127.0.0.1";
const START_TIMEOUT = { timeoutMs: 180_000 };

/** A real `etcd` and `kube-apiserver` on loopback, with nothing else of a control plane. */
export class ApiServer {
  #etcd?: Program;
  #server?: Program;
  /** The newest is in use. The others may still have requests in flight. */
  readonly #admins: { kubeconfig: string; client: KubernetesClient }[] = [];
  readonly #keepFolder: () => void;

  private constructor(
    readonly url: string,
    private readonly etcdUrl: string,
    private readonly folder: string,
    private readonly args: readonly string[],
  ) {
    this.#keepFolder = onProcessEnd(["rm", "-rf", folder]);
  }

  /** Resolves once the API is ready. A failed start leaves nothing behind. */
  static async start(options: ApiServerOptions): Promise<ApiServer> {
    const [port, etcdPort, peerPort] = await freePorts([options.port ?? 0, 0, 0]);
    const url = `https://${LOOPBACK}:${port}`;
    const [etcdUrl, peerUrl] = [`http://${LOOPBACK}:${etcdPort}`, `http://${LOOPBACK}:${peerPort}`];
    const folder = await fs.mkdtemp(path.join(os.tmpdir(), "talos-fleet-kubernetes-"));
    const server = new ApiServer(url, etcdUrl, folder, serverArgs(folder, url, etcdUrl, options));
    try {
      await fs.writeFile(path.join(folder, "service-account.key"), tlsKey(options.serviceAccountKey));
      await server.setCas(options);
      if (options.snapshot) await restoreSnapshot(options.snapshot, folder, memberArgs(folder, peerUrl));
      server.#etcd = await startProgram("etcd", etcdArgs(folder, etcdUrl, peerUrl));
      await server.resume();
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  /** An administrator's kubeconfig. */
  get kubeconfig(): string {
    return this.#admins.at(-1)!.kubeconfig;
  }

  /** An administrator's client. It is another after the CAs have changed. */
  get client(): KubernetesClient {
    return this.#admins.at(-1)!.client;
  }

  /** Issues the server's certificate and the administrator's. Call it while the server is suspended. */
  async setCas({ ca, acceptedCas = [] }: Pick<ApiServerOptions, "ca" | "acceptedCas">): Promise<void> {
    const sans = [LOOPBACK, "localhost"];
    const serving = await issueCertificate(ca, { usage: "server", commonName: "kube-apiserver", sans });
    const clientCas = [...new Set([ca.crt, ...acceptedCas])].map((pem) => `${pem.trim()}\n`).join("");
    const files = { "ca.crt": clientCas, "server.crt": serving.crt, "server.key": tlsKey(serving.key) };
    for (const [name, text] of Object.entries(files)) await fs.writeFile(path.join(this.folder, name), text);
    const client = await issueKubernetesAdmin(ca);
    const kubeconfig = formatKubeconfig({ clusterName: "simulated", server: this.url, ca: ca.crt, client });
    this.#admins.push({ kubeconfig, client: await connectKubernetes({ text: kubeconfig }) });
  }

  /** etcd's database, then its SHA-256. */
  snapshot(): Promise<Buffer> {
    return takeSnapshot(this.etcdUrl);
  }

  /** Ends `kube-apiserver` and keeps its data. */
  async suspend(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    await server?.stop();
  }

  /** Starts `kube-apiserver` again on the same port, and resolves once it is ready. */
  async resume(): Promise<void> {
    const server = (this.#server ??= await startProgram("kube-apiserver", this.args));
    await waitUntil("kube-apiserver was not ready", START_TIMEOUT, async () => {
      const failure = this.#etcd?.failure ?? server.failure;
      if (failure) throw new Error(failure);
      return this.#obstacle();
    });
  }

  async restart(): Promise<void> {
    await this.suspend();
    await this.resume();
  }

  /** Ends both programs and removes their files. */
  async stop(): Promise<void> {
    for (const { client } of this.#admins) client.close();
    await this.suspend();
    await this.#etcd?.stop();
    await fs.rm(this.folder, { recursive: true, force: true });
    this.#keepFolder();
  }

  async #obstacle(): Promise<string | undefined> {
    try {
      await checkApiReady(this.client);
      // The standard namespaces are made a moment after the server says that it is ready.
      for (const name of ["default", "kube-system"]) await this.client.request("GET", `/api/v1/namespaces/${name}`);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }
}

/** What etcd and a restore of its data must agree on. */
function memberArgs(folder: string, peerUrl: string): string[] {
  return [
    `--data-dir=${path.join(folder, "etcd")}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
}

function etcdArgs(folder: string, clientUrl: string, peerUrl: string): string[] {
  return [
    ...memberArgs(folder, peerUrl),
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    "--unsafe-no-fsync",
    "--log-level=error",
  ];
}

function serverArgs(folder: string, url: string, etcdUrl: string, options: ApiServerOptions): string[] {
  const file = (name: string) => path.join(folder, name);
  return [
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${new URL(url).port || 443}`,
    "--endpoint-reconciler-type=none",
    `--etcd-servers=${etcdUrl}`,
    `--client-ca-file=${file("ca.crt")}`,
    `--tls-cert-file=${file("server.crt")}`,
    `--tls-private-key-file=${file("server.key")}`,
    `--service-account-issuer=${url}`,
    `--service-account-key-file=${file("service-account.key")}`,
    `--service-account-signing-key-file=${file("service-account.key")}`,
    `--service-cluster-ip-range=${(options.serviceSubnets ?? ["10.96.0.0/12"]).join(",")}`,
    "--anonymous-auth=false",
    "--authorization-mode=Node,RBAC",
    ...(options.nodeRestriction === false ? [] : ["--enable-admission-plugins=NodeRestriction"]),
    // No controller manager runs to give each namespace the service account that this plugin wants for a pod.
    "--disable-admission-plugins=ServiceAccount",
    "--allow-privileged=true",
    "--profiling=false",
  ];
}
