import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { translateConfig } from "../../../provider/config/translate";
import { emitConfig, loadConfig } from "../../../provider/config/yaml";
import { documentsOf } from "../render/support";
import { describeShared, sharedPath } from "../../support/shared";
import { everything } from "./everything";
import { schemaErrors, talosctlErrors } from "./judges";
import { CONTRACTS, lostIn, onClassic, rewritten, secrets, translated } from "./support";

const TYPES = ["controlplane", "worker"];
const read = (...parts) => fs.readFileSync(sharedPath(...parts), "utf8");

/** One of Talos's own configs, with our secrets in the place of its markers. */
function golden(minor, type) {
  return read("talos/generated", `v1.${minor}`, `overrides-${type}.yaml`).replace(
    /<(pem:)?([\w.]+)>/g,
    (_, pem, field) => {
      const value = field.split(".").reduce((section, key) => section[key], secrets);
      return JSON.stringify(pem ? Buffer.from(value, "base64").toString() : value);
    },
  );
}

const byId = (documents) =>
  Object.fromEntries(documents.map((item) => [`${item.kind ?? "v1alpha1"}/${item.name ?? ""}`, item]));

describeShared("Talos's own overrides", () => {
  const target = { osVersion: { major: 1, minor: 14 }, contract: { major: 1, minor: 14 } };
  // New features, and documents that only spell out a default. A worker's KubeNodeConfig is empty.
  const ONLY_IN_14 = [
    "VolumeConfig/EPHEMERAL",
    "FilesystemTrimConfig/",
    "SecurityProfileConfig/",
    "KubeCoreDNSConfig/",
  ];

  test.each(TYPES)("of a 1.13 %s give the documents of 1.14", (type) => {
    const [classic, ...others] = loadConfig(golden(13, type), target);
    // Only the 1.13 files have mounts and kernel arguments, and only the 1.14 files a cluster DNS server.
    const { extraMounts, ...kubelet } = classic.machine.kubelet;
    const { extraKernelArgs, ...install } = classic.machine.install;
    const machine = { ...classic.machine, install, kubelet: { ...kubelet, clusterDNS: ["3.3.3.3"] } };
    const { config } = translateConfig([{ ...classic, machine }, ...others], target);

    const expected = byId(documentsOf(golden(14, type)));
    for (const id of type === "worker" ? [...ONLY_IN_14, "KubeNodeConfig/"] : ONLY_IN_14) delete expected[id];
    expect(byId(documentsOf(emitConfig(config)))).toEqual(expected);
  });

  test.each(TYPES)("of a 1.13 %s keep in v1alpha1 just what 1.14 cannot say", (type) => {
    const original = loadConfig(golden(13, type), target);
    const { config, warnings } = translateConfig(original, target);
    const { install, kubelet } = original[0].machine;
    expect(config[0].machine).toMatchObject({ install, kubelet });
    const kept = warnings.filter(({ message }) => message.includes("v1alpha1 keeps"));
    expect(kept.map(({ path }) => path)).toEqual(["machine.install.extraKernelArgs", "machine.kubelet.extraMounts"]);
  });
});

describeShared("public patches", () => {
  const filesIn = (folder) =>
    fs
      .readdirSync(sharedPath(folder), { recursive: true })
      .filter((file) => /\.(ya?ml|json)$/.test(file))
      .sort();
  const real = filesIn("real-patches").map((file) => [file, [read("real-patches", file)]]);
  const folders = new Map();
  for (const file of filesIn("patch-cases").filter((name) => path.basename(name).startsWith("patch-"))) {
    folders.set(path.dirname(file), [...(folders.get(path.dirname(file)) ?? []), read("patch-cases", file)]);
  }
  const accepted = [...real, ...folders, ["every setting", [everything]]]
    .flatMap(([name, patches]) =>
      TYPES.map((machineType) => [name, machineType, patches, onClassic(patches, { machineType })]),
    )
    .filter((entry) => entry[3]);

  test("many are accepted on 1.11", () => expect(accepted.length).toBeGreaterThan(50));

  describe.each(accepted)("%s on a %s", (_, machineType, patches, classic) => {
    test.each(CONTRACTS)("renders on %s with no setting lost", async (talosVersion) => {
      const result = translated(patches, { talosVersion, machineType });
      expect(lostIn(result, classic)).toEqual([]);
      if (talosVersion === "v1.12") expect(await talosctlErrors(result.text)).toBe("");
      else expect(schemaErrors(result.documents, talosVersion)).toEqual([]);
    });
  });

  test.each(accepted.filter(([name]) => name !== "every setting"))(
    "%s, rewritten for a %s, needs no translation",
    (_, machineType, patches) => {
      const target = { talosVersion: "v1.14", machineType };
      expect(translated(rewritten(patches, target), { ...target, translate: false }).text).toBe(
        translated(patches, target).text,
      );
    },
  );
});
