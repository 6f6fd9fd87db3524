import { expect, test } from "vitest";
import { parse } from "yaml";
import { issueCredentials, TalosClient } from "../../../provider/clients/talos";
import { decodeKeyPair } from "../../../provider/pki";
import { renderConfig } from "../../../sdk/config";
import { optionsFor } from "../../unit/render/support";
import { closing, simulate } from "../../support/nodes";

test.each([0, 5, 11, 13, 14])(
  "a blank node of Talos 1.%i becomes a ready cluster from that release's config",
  async (minor) => {
    const options = optionsFor(minor, { clusterEndpoint: "https://127.0.0.1:1" });
    const { secrets, talosVersion, kubernetesVersion } = options;
    const simulator = await simulate({ nodes: 2, osVersion: talosVersion });
    for (const [index, machineType] of ["controlplane", "worker"].entries()) {
      const { text } = renderConfig({ ...options, machineType, hostname: machineType });
      await closing(TalosClient.maintenance({ node: simulator.addresses[index] })).applyConfiguration(text);
    }
    await simulator.settled();

    const credentials = await issueCredentials(decodeKeyPair(secrets.certs.os));
    const [controlPlane, worker] = simulator.addresses.map((node) =>
      closing(TalosClient.connect({ node }, credentials)),
    );
    await controlPlane.bootstrap();
    await simulator.settled();
    expect(await worker.machineStatus()).toEqual({ stage: "running", ready: true, unmetConditions: [] });
    expect(await controlPlane.etcdMembers()).toMatchObject([{ hostname: "controlplane" }]);
    expect(Object.values(simulator.nodes[0].components)).toEqual(Array(4).fill(`v${kubernetesVersion}`));
    expect(JSON.stringify(await controlPlane.manifests())).toContain(`kube-proxy:v${kubernetesVersion}`);
    expect(parse(await controlPlane.kubeconfig()).clusters).toEqual([
      {
        name: options.clusterName,
        cluster: { server: options.clusterEndpoint, "certificate-authority-data": secrets.certs.k8s.crt },
      },
    ]);
  },
);
