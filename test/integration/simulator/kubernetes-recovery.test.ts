import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { connectKubernetes } from "../../../provider/clients/kubernetes";
import { createCa, decodeKeyPair, formatKubeconfig, issueKubernetesAdmin } from "../../../provider/pki";
import { freePorts } from "../../../provider/simulator/kubernetes/program";
import { closing } from "../../support/nodes";
import { classicCas, configOf, connect, edited, secrets, stagesOf, start } from "./support";

const SECRETS = "/api/v1/namespaces/default/secrets";
const oldCa = decodeKeyPair(secrets.certs.k8s);
const newCa = await createCa({ organizations: ["kubernetes"], keyType: "ec" });

function withCas(config, stage, hasKey) {
  return edited(config, ({ cluster }, { KubeAPIServerCAConfig: document }) => {
    if (!document) return Object.assign(cluster, classicCas(stage, hasKey));
    const [issuing, ...others] = stage;
    if (hasKey) document.issuingCA = { cert: issuing.crt, key: issuing.key };
    document.acceptedCAs = (hasKey ? others : stage).map(({ crt }) => crt);
  });
}

test.each([11, 14])(
  "on contract 1.%i a cluster stays itself through a rotation of the Kubernetes CA",
  async (minor) => {
    const configs = ["controlplane", "worker"].map((machineType) => configOf(minor, { machineType }));
    const { simulator, node } = await start([{ config: configs[0], bootstrapped: true }, { config: configs[1] }]);
    const [, worker] = simulator.nodes;
    const send = async (index, stage) => {
      await connect(simulator.nodes[index]).applyConfiguration(withCas(configs[index], stage, index === 0));
      await simulator.settled();
    };
    await send(0, [newCa, oldCa]);
    expect(worker.status.unmetConditions).toMatchObject([{ name: "nodeReady" }]);

    for (const stage of stagesOf(oldCa, newCa)) {
      const { lastChange } = await connect(worker).serviceHistory("kubelet");
      for (const index of [0, 1]) await send(index, stage);
      expect([node.status.ready, worker.status.ready]).toEqual([true, true]);
      expect((await connect(worker).serviceHistory("kubelet")).lastChange).toBeGreaterThan(lastChange);
    }
    expect(simulator.find(({ type }) => ["reboot", "etcd-end", "quorum-lost"].includes(type))).toEqual([]);
  },
);

test("a real API server gets a Secret back from a snapshot, and follows a rotation of its CA", async () => {
  const server = `https://127.0.0.1:${(await freePorts([0]))[0]}`;
  const config = configOf(14, { clusterEndpoint: server });
  const { simulator, node, client } = await start([{ config, bootstrapped: true }], { kubernetes: true });
  await simulator.kubernetes[0].api.client.request("POST", SECRETS, {
    body: { metadata: { name: "kept" }, data: { a: btoa("b") } },
  });
  const snapshot = await buffer(client.etcdSnapshot());

  node.replace({ config });
  await simulator.settled();
  expect(simulator.kubernetes).toEqual([]);
  const replacement = connect(node);
  await replacement.etcdRecover([snapshot]);
  await replacement.bootstrap({ recoverEtcd: true });
  await simulator.settled();

  const read = async (clientCa, serverCa) => {
    const text = formatKubeconfig({
      clusterName: "a",
      server,
      ca: serverCa.crt,
      client: await issueKubernetesAdmin(clientCa),
    });
    const api = closing(await connectKubernetes({ text }));
    return api.request("GET", `${SECRETS}/kept`).then(
      ({ data }) => atob(data.a),
      () => "refused",
    );
  };
  const reads = () => Promise.all([read(oldCa, oldCa), read(oldCa, newCa), read(newCa, newCa)]);
  expect(await reads()).toEqual(["b", "refused", "refused"]);
  for (const [stage, expected] of [
    [
      [newCa, oldCa],
      ["refused", "b", "b"],
    ],
    [[newCa], ["refused", "refused", "b"]],
  ]) {
    await replacement.applyConfiguration(withCas(config, stage, true));
    await simulator.settled();
    expect(await reads()).toEqual(expected);
  }
  const { items } = await simulator.kubernetes[0].api.client.list("/api/v1/nodes");
  expect(items.map(({ metadata }) => metadata.name)).toContain(node.hostname);
  expect(simulator.find({ type: "error" })).toEqual([]);
});
