import path from "node:path";
import { expect, test } from "vitest";
import { planNodes, planSchematic } from "../../../provider/inventory";
import { mustRun, scratch } from "../../support/run";
import { cluster, problemsOf, renderAll } from "./support";

const EMPTY = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

// The ids are those that the Image Factory's own tests and API reference give.
test.each([
  [{}, EMPTY],
  [{ extensions: [], kernelArguments: [], secureBoot: true, platform: "aws" }, EMPTY],
  [{ kernelArguments: ["noapic", "nolapic"] }, "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c"],
  [{ meta: [{ value: "foo", key: 10 }] }, "d308a2a5ee2277bed5fbaa104fcbc8d59122abfa737df987a95b4ca763459a7f"],
  [
    { secureBoot: { includeWellKnownCertificates: true } },
    "fa8e05f142a851d3ee568eb0a8e5841eaf6b0ebc8df9a63df16ac5ed2c04f3e6",
  ],
  [{ bootloader: "auto", customization: { systemExtensions: {} } }, EMPTY],
  [{ schematic: "{}" }, EMPTY],
  [
    { schematic: "customization:\r\n  extraKernelArgs: [noapic]\r\n", kernelArguments: ["nolapic"] },
    "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
  ],
  [
    { schematic: { customization: { meta: [{ key: 10, value: "foo" }], bootloader: "none" } } },
    "d308a2a5ee2277bed5fbaa104fcbc8d59122abfa737df987a95b4ca763459a7f",
  ],
  [{ sectorSize: 4096 }, "92833e9ddd9bb9e11b2464fa5525429f01866306d52ebd882ee08d7918f6d1ea"],
  [
    { overlay: { name: "rpi_generic", image: "siderolabs/sbc-raspberrypi" } },
    "ee21ef4a5ef808a9b7484cc0dda0f25075021691c8c09a276591eedb638ea1f9",
  ],
  // As Longhorn's users know it.
  [
    { extensions: ["iscsi-tools", "siderolabs/util-linux-tools"] },
    "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245",
  ],
])("%j has the factory's id", (options, id) => {
  expect(planSchematic(options, "v1.12.6")).toMatchObject({ id, isEmpty: id === EMPTY });
});

test("text is quoted as Go's YAML library quotes it", async () => {
  const args = [
    "-console",
    "- a",
    "a: b",
    "a:b",
    "a #b",
    "1",
    "0x1f",
    "1e3",
    "1:30",
    "yes",
    "~",
    "null",
    "2001-01-01",
    "it's",
    "'a'",
    'a="b c"',
    "{x}",
    "*",
    "@a",
    "a ",
    "=",
    "a\nb",
    "a\n\nb\n",
    "x ".repeat(90) + "y",
  ];
  const folder = scratch({ "config.yaml": JSON.stringify({ version: "v1alpha1", machine: { certSANs: args } }) });
  const { stdout } = await mustRun("talosctl", [
    "machineconfig",
    "patch",
    path.join(folder, "config.yaml"),
    "--patch",
    "debug: true",
  ]);
  const listIn = (text) => /:\n((?: {8}.*\n|\n)+)/.exec(text)[1];
  expect(listIn(planSchematic({ kernelArguments: args }, "v1.12.6").text)).toBe(listIn(stdout));
});

test.each([
  [{}, "v1.12.6", `metal-installer/${EMPTY}:v1.12.6`, "v1.12.6/metal-amd64.iso", "v1.12.6/metal-amd64.raw.zst"],
  [{}, "1.7.1", `installer/${EMPTY}:v1.7.1`, "v1.7.1/metal-amd64.iso", "v1.7.1/metal-amd64.raw.xz"],
  [
    { platform: "azure", architecture: "arm64", secureBoot: true },
    "v1.14.0",
    `azure-installer-secureboot/${EMPTY}:v1.14.0`,
    "v1.14.0/azure-arm64-secureboot.iso",
    "v1.14.0/azure-arm64-secureboot.vhd.xz",
  ],
])("%j on %s has the factory's image addresses", (options, osVersion, installer, iso, disk) => {
  expect(planSchematic(options, osVersion, "https://factory.example.com:8443/")).toMatchObject({
    installerImage: `factory.example.com:8443/${installer}`,
    isoUrl: `https://factory.example.com:8443/image/${EMPTY}/${iso}`,
    diskImageUrl: `https://factory.example.com:8443/image/${EMPTY}/${disk}`,
  });
});

// The expected text is what go.yaml.in/yaml/v4 wrote for the factory's struct.
test("an owner, nested overlay options and an embedded config are written as Go writes them", () => {
  const options = { a10: [{ z: 1.5, y: [] }], a2: { b: "grüß", B: {} }, 10: true, 9: null, a_b: "1" };
  const { text } = planSchematic(
    {
      owner: "alice",
      overlay: { image: "siderolabs/sbc-rockchip", name: "rock64", options },
      embeddedMachineConfiguration: "\ufeffapiVersion: v1alpha1\r\nkind: HostnameConfig\r\n\r\n",
    },
    "v1.12.6",
  );
  expect(text).toBe(`owner: alice
overlay:
    image: siderolabs/sbc-rockchip
    name: rock64
    options:
        "9": null
        "10": true
        a_b: "1"
        a2:
            B: {}
            b: grüß
        a10:
            - "y": []
              z: 1.5
customization:
    embeddedMachineConfiguration: |
        apiVersion: v1alpha1
        kind: HostnameConfig
`);
});

test("an overlay gives the arm64 disk image of a single-board computer", () => {
  const overlay = { name: "rpi_generic", image: "siderolabs/sbc-raspberrypi" };
  expect(planSchematic({ overlay }, "v1.12.6").diskImageUrl).toMatch(/\/v1.12.6\/metal-arm64.raw.xz$/);
});

test("an existing id gives the installer, in an inventory too", () => {
  const schematicId = "ab".repeat(32);
  const schematic = { schematicId, platform: "nocloud", secureBoot: true };
  const { a } = renderAll({ ...cluster("v1.12"), osVersion: "v1.12.6", nodes: { a: { schematic } } });
  expect(a.machine.install.image).toBe(`factory.talos.dev/nocloud-installer-secureboot/${schematicId}:v1.12.6`);
});

test.each([
  [{ schematicId: "ab".repeat(32), extensions: ["gvisor"] }, /^extensions: cannot be given beside schematicId/],
  [{ schematic: "# nothing" }, /^schematic: is empty/],
  [{ schematic: "overlay: {image: i}" }, /^schematic.overlay.name: is required/],
  [{ schematicId: "ab" }, /^schematicId: "ab" is not a schematic's id/],
  [{ bootloader: "grub", customization: { bootloader: "grub" } }, /^bootloader: is also set as customization/],
  [{ owner: "a", schematic: "owner: b" }, /^owner: is also set in schematic/],
  [{ schematic: "customisation: {}" }, /^schematic.customisation: there is no such key.*"customization"/],
  [{ schematic: "owner: a\n---\nowner: b" }, /more than one YAML document/],
  [{ embeddedMachineConfiguration: "a: b\ntoken: hush \n" }, /^(?!.*hush).*mend its line 2$/],
  [{ overlay: { image: "i", name: "n", options: { a: [1e-9] } } }, /^overlay.options.a\[0\]: is a number/],
])("%j is refused", (options, message) => {
  expect(problemsOf(() => planSchematic(options, "v1.12.6"))).toEqual([expect.stringMatching(message)]);
});

test("layers merge a schematic, and a node gets its installer unless a later layer names an image", () => {
  const inventory = {
    ...cluster("v1.12"),
    osVersion: "v1.12.6",
    base: { schematic: { extensions: ["gvisor"] } },
    nodes: {
      a: { schematic: { platform: "nocloud" } },
      b: { machine: { install: { image: "example.com/own:v1.12.6" } } },
    },
  };
  const { installerImage } = planSchematic({ extensions: ["gvisor"], platform: "nocloud" }, "v1.12.6");
  const { a, b } = renderAll(inventory);
  expect([a.machine.install.image, b.machine.install.image]).toEqual([installerImage, "example.com/own:v1.12.6"]);
  expect(planNodes(inventory).nodes.map(({ schematic }) => schematic?.installerImage)).toEqual([
    installerImage,
    undefined,
  ]);
});

test("a schematic is never tagged with a guessed release", () => {
  const inventory = { ...cluster("v1.12"), base: { schematic: {} }, nodes: { a: {} } };
  expect(problemsOf(() => planNodes(inventory))).toEqual([
    expect.stringMatching(/^base.schematic: needs an osVersion/),
  ]);
});

test("bad options are all refused at once", () => {
  const problems = problemsOf(() =>
    planSchematic({ extension: [], platform: "AWS", kernelArguments: ["a\tb"] }, "v1.12", "factory"),
  );
  expect(problems.map((problem) => problem.split(":")[0])).toEqual([
    "imageFactory",
    "extension",
    "platform",
    "kernelArguments[0]",
    "schematic",
  ]);
});
