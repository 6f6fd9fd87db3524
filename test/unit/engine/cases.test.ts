import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { emitConfig, loadConfig } from "../../../provider/config/yaml";
import { ConfigError, patchConfig, patchFile, renderConfig } from "../../../sdk/config";
import { compare } from "../../integration/differential/compare";
import { optionsFor } from "../render/support";
import { describeShared, sharedPath } from "../../support/shared";
import { asData, talosctlPatch } from "../../support/talosctl";
import { on } from "./support";

const read = (file) => fs.readFileSync(file, "utf8");
const filesIn = (folder, pattern) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => path.join(folder, name));

describe("inputs from bug reports", () => {
  const root = "test/fixtures/patch-cases";
  test.for(fs.readdirSync(root))("%s", async (name) => {
    const {
      talosVersion,
      machineType,
      expect: verdict,
      differsOnPurpose,
    } = JSON.parse(read(`${root}/${name}/case.json`));
    const files = filesIn(`${root}/${name}`, /^patch-/);
    const options = optionsFor(12, { talosVersion, machineType, osVersion: "v1.12.6", kubernetesVersion: "1.34.1" });
    const render = () => renderConfig({ ...options, patches: files.map((file) => patchFile(file)) }).text;

    if (verdict === "refuse") return expect(render).toThrow(ConfigError);
    const text = render();
    // Where we differ on purpose there is nothing to equal, but talosctl must still read what we wrote.
    const theirs = await (differsOnPurpose
      ? talosctlPatch(text, ["debug: null"])
      : talosctlPatch(renderConfig(options).text, files.map(read)));
    expect(theirs.refusal).toBeUndefined();
    if (!differsOnPurpose) expect(asData(text)).toEqual(asData(theirs.text));
  });
});

describeShared("patches from public repositories", () => {
  const cases = filesIn(sharedPath("real-patches"), /\.(yaml|json)$/).flatMap((file) =>
    ["v1.11", "v1.12"].map((contract) => [path.basename(file), contract, file]),
  );
  test.for(cases)("%s on %s gets talosctl's verdict and result", async ([, contract, file]) => {
    const { outcome, detail } = await compare({ contract, machineType: "controlplane", patches: [read(file)] });
    const onPurpose = contract === "v1.12" && detail?.includes("JSON6902 patches are not supported");
    expect(onPurpose ? ["lenient"] : ["accepted", "refused"], detail).toContain(outcome);
  });
});

describeShared("Talos's own test data", () => {
  test.for(fs.readdirSync(sharedPath("talos/merges")))("the merge %s", (name) => {
    const folder = sharedPath("talos/merges", name);
    const patched = patchConfig(read(`${folder}/config.yaml`), filesIn(folder, /^patch-/).map(read));
    expect(asData(patched)).toEqual(asData(read(`${folder}/expected.yaml`)));
  });

  test("each sample document loads with all its values, and survives a round trip", () => {
    const files = filesIn(sharedPath("talos/documents"), /\.yaml$/);
    expect(files.length).toBeGreaterThan(50);
    for (const file of files) {
      const config = loadConfig(read(file), on("1.14"), file);
      const text = emitConfig(config);
      expect(loadConfig(text, on("1.14")), file).toEqual(config);
      // Talos leaves an empty list of PCRs out too.
      expect(asData(text), file).toMatchObject(asData(read(file).replace("pcrs: []", "{}")));
    }
  });
});
