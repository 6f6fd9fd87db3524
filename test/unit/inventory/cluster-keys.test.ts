import { expect, test } from "vitest";
import { renderAll } from "./support";

const nodes = { cp: { type: "controlplane" }, w: {} };

test.each(["v1.12", "v1.14"])("additionalSans reach both APIs on %s, also beside a layer's own", (talosVersion) => {
  const controlplane = { cluster: { apiServer: { certSANs: ["api.example.com"] } } };
  const worker = { machine: { certSANs: ["w.example.com"] } };
  const { cp, w } = renderAll({ talosVersion, additionalSans: ["203.0.113.1"], controlplane, worker, nodes });
  expect(cp.machine.certSANs).toEqual(["203.0.113.1"]);
  expect(w.machine.certSANs).toEqual(["w.example.com", "203.0.113.1"]);
  expect(cp.documents.KubeAPIServerConfig?.certExtraSANs ?? cp.cluster.apiServer.certSANs).toEqual([
    "api.example.com",
    "203.0.113.1",
  ]);
});

test("finalPatches win over a node's patches", () => {
  const setting = (value) => [{ machine: { env: { A: value } } }];
  const { w } = renderAll({ finalPatches: setting("final"), nodes: { w: { patches: setting("node") } } });
  expect(w.machine.env).toEqual({ A: "final" });
});

test("with translatePatches: false, patches stay in v1alpha1 and layers are still translated", () => {
  const node = { hostname: "w", patches: [{ machine: { time: { servers: ["192.0.2.1"] } } }] };
  const [kept, moved] = [false, true].map(
    (translatePatches) => renderAll({ talosVersion: "v1.12", translatePatches, nodes: { w: node } }).w,
  );
  expect([kept.machine.time, kept.documents.TimeSyncConfig]).toEqual([{ servers: ["192.0.2.1"] }, undefined]);
  expect([moved.machine.time, moved.documents.TimeSyncConfig.ntp]).toEqual([undefined, { servers: ["192.0.2.1"] }]);
  expect(kept.documents.HostnameConfig.hostname).toBe("w");
});
