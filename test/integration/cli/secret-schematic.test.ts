// A factory shows a schematic to anyone who knows its id, so the id is as secret as what the schematic holds.
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readInventoryFile } from "../../../provider/clients/files/inventory";
import { planSchematic } from "../../../provider/inventory";
import { renderFleet } from "../../../provider/inventory/fleet";
import { scratch, talosFleet } from "../../support/run";
import { secrets } from "../../unit/render/support";

const INVENTORY = `
clusterName: lab
clusterEndpoint: https://127.0.0.1:1
talosVersion: v1.12
osVersion: v1.12.6
kubernetesVersion: 1.34.1
values: { site: { env: SITE } }
nodes:
  a: { schematic: { kernelArguments: ["site=\${values.site}"] } }
  b: { schematic: { kernelArguments: [quiet] } }
`;
const idOf = (argument) => planSchematic({ kernelArguments: [argument] }, "v1.12.6").id;

test("render shows the id of a schematic that holds a secret only with --reveal", () => {
  vi.stubEnv("SITE", "hush-hush");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { fleet, secrecy } = readInventoryFile(path.join(scratch({ "a.yaml": INVENTORY }), "a.yaml"));
  const [masked, revealed] = [false, true].map((reveal) => {
    let text = "";
    renderFleet(fleet, { secrets, reveal, secrecy, write: (_, file) => (text += file) });
    return text;
  });
  expect(revealed).toContain(idOf("site=hush-hush"));
  expect(masked).not.toContain(idOf("site=hush-hush"));
  expect(masked).toContain(idOf("quiet"));
});

test("explain masks it", async () => {
  const options = { cwd: scratch({ "a.yaml": INVENTORY }), env: { SITE: "hush-hush" } };
  const { output } = await talosFleet(["explain", "a.yaml", "machine.install.image", "--node", "a"], options);
  expect(output).toContain("metal-installer/[secret]:v1.12.6");
});
