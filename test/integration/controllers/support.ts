import { webcrypto } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { issueCredentials } from "../../../provider/clients/talos";
import { inParallel } from "../../../provider/clients/kubernetes/wait";
import { formatTalosconfig } from "../../../provider/pki";
import { loadX509 } from "../../../provider/pki/x509";
import { EVENTUALLY, useKubernetes } from "../../support/kubernetes";
import { generateCluster, simulate } from "../../support/nodes";
import { scratch, talosFleet } from "../../support/run";

export const NODES = "/api/v1/nodes";
export const CSRS = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
export const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";
export const USER = "controller";

/** The YAML blocks of the manual's page. */
export const documented = [
  ...fs.readFileSync("docs/cloud-controllers.md", "utf8").matchAll(/```yaml\n([^]*?)```/g),
].map((match) => match[1]);

export const fileOf = (name, text) => path.join(scratch({ [name]: text }), name);

let generated;

/** A simulated control plane and workers with this hardware, and a talosconfig that has only the role os:reader. */
export async function simulateMachines(controlPlane = {}, ...workers) {
  const talos = await (generated ??= generateCluster());
  const simulator = await simulate({
    osVersion: "v1.12.6",
    nodes: [
      { ...controlPlane, config: talos.controlPlane, bootstrapped: true },
      ...workers.map((worker) => ({ ...worker, config: talos.worker })),
    ],
  });
  const reader = await issueCredentials(talos.ca, { roles: ["os:reader"] });
  const talosconfigOf = (fields) => formatTalosconfig({ name: "test", ...reader, ...fields });
  const talosconfig = talosconfigOf({ endpoints: [simulator.addresses[0]] });
  return { simulator, talosconfig, talosconfigOf, flag: `--talosconfig=${fileOf("talosconfig", talosconfig)}` };
}

/** A real API server, emptied after each test, on which USER has the role that the manual gives and no other. */
export function useControllerCluster(options) {
  const cluster = useKubernetes(options);
  const commandLine = (args, kubeconfig = cluster.kubeconfig) => [
    "controller",
    `--kubeconfig=${fileOf("kubeconfig", kubeconfig)}`,
    ...args,
  ];
  beforeAll(async () => {
    const role = documented.map((text) => parse(text)).find(({ kind }) => kind === "ClusterRole");
    await cluster.apply([role]);
    await cluster.kubectl(["create", "clusterrolebinding", USER, "--clusterrole", role.metadata.name, "--user", USER]);
    cluster.kubeconfig = await cluster.kubeconfigOf(USER);
  });
  afterEach(() => Promise.all([NODES, CSRS, LEASES].map((each) => cluster.admin.request("DELETE", each))));

  return Object.assign(cluster, {
    add: (...nodes) => inParallel(nodes, (body) => cluster.admin.request("POST", NODES, { body })),
    node: (name) => cluster.admin.find(`${NODES}/${name}`),
    nodes: async () => (await cluster.admin.list(NODES)).items,
    once: (args, { kubeconfig, ...options } = {}) => talosFleet(commandLine([...args, "--once"], kubeconfig), options),

    /** Starts the command, which runs until `stop` or the test's end. */
    watch(args, { kubeconfig } = {}) {
      const running = { log: "" };
      let child;
      const started = (process) => (child = process).stderr.on("data", (text) => (running.log += text));
      const ended = talosFleet(commandLine(args, kubeconfig), { started });
      const stop = (signal = "SIGTERM") => (child.kill(signal), ended);
      onTestFinished(() => stop("SIGKILL"));
      return Object.assign(running, { stop, logs: (text) => expect.poll(() => running.log, EVENTUALLY).toMatch(text) });
    },

    /** Asks for a serving certificate as the kubelet of `node` does. `sans` are `type:value`. Returns its name. */
    async requestCertificate(node, sans, options = {}) {
      const user = `system:node:${node}`;
      const { subject = `O=system:nodes, CN=${user}`, groups = ["system:nodes"], as = user, spec } = options;
      const x509 = await loadX509();
      const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
      const keys = await webcrypto.subtle.generateKey(algorithm, false, ["sign", "verify"]);
      const names = sans.map((san) => ({ type: san.split(":")[0], value: san.slice(san.indexOf(":") + 1) }));
      const extensions = [
        ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
        ...(options.extensions?.(x509) ?? []),
      ];
      const fields = {
        name: subject,
        keys,
        signingAlgorithm: algorithm,
        extensions,
        attributes: options.attributes?.(x509),
      };
      const request = await x509.Pkcs10CertificateRequestGenerator.create(fields, webcrypto);
      const body = {
        metadata: { generateName: "csr-" },
        spec: {
          request: Buffer.from(request.toString("pem")).toString("base64"),
          signerName: "kubernetes.io/kubelet-serving",
          usages: ["digital signature", "server auth"],
          ...spec,
        },
      };
      const requester = await cluster.clientOf(as, groups);
      return (await requester.request("POST", CSRS, { body })).metadata.name;
    },

    async verdictOn(name) {
      return (await cluster.admin.find(`${CSRS}/${name}`)).status.conditions?.[0].type ?? "Pending";
    },
  });
}
