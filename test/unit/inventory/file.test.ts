import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { inventorySchemaText, SCHEMA_FILE } from "../../../scripts/inventory-schema.mjs";
import { readInventoryFile } from "../../../provider/clients/files/inventory";
import { readInventory } from "../../../sdk/files";
import { scratch } from "../../support/run";
import { problemsOf, renderAll, secrets } from "./support";

const HEAD =
  "clusterName: lab\nclusterEndpoint: https://192.0.2.10:6443\ntalosVersion: 1.10\nkubernetesVersion: 1.33.1\n";
const write = (body, others = {}) => path.join(scratch({ "fleet.yaml": HEAD + body, ...others }), "fleet.yaml");
const shortened = (problems) => problems.map((problem) => problem.replaceAll(/\/[^\s"]*talos-fleet-\w+\//g, ""));

describe("an inventory file", () => {
  test("keeps the spelling of scalars in text fields, in settings and in patches", () => {
    const inventory = readInventory(
      write(`base:
  machine: { nodeLabels: { a: 1.10, b: 007, c: yes }, install: { wipe: yes }, files: { /var/x: { op: create, content: 1e3, permissions: 0644 } } }
  patches:
    - machine: { nodeLabels: { d: 2.50 } }
    - [{ op: add, path: /machine/nodeLabels/e, value: 0x10 }]
nodes:
  007: { hostname: 007 }
`),
    );
    expect(inventory.talosVersion).toBe("1.10");
    expect(renderAll(inventory)["007"].machine).toMatchObject({
      nodeLabels: { a: "1.10", b: "007", c: "yes", d: "2.50", e: "0x10" },
      network: { hostname: "007" },
      install: { wipe: true },
      files: [{ content: "1e3", permissions: 0o644 }],
    });
  });

  test("keeps its removals when a program reads it", () => {
    const file = write(`base: { nameservers: [192.0.2.2], machine: { env: { A: a, B: b } } }
nodes: { a: { nameservers: { $patch: delete }, machine: { env: { A: { $patch: delete } } } } }
`);
    const { machine } = renderAll(readInventory(file)).a;
    expect([machine.env, machine.network?.nameservers]).toEqual([{ B: "b" }, undefined]);
  });

  test("finds patch files and a node's data beside itself", () => {
    const label = (key) => `machine: { nodeLabels: { ${key}: x } }`;
    const { text } = renderAll({
      talosVersion: "v1.10",
      kubernetesVersion: "1.33.1",
      nodes: { a: { installDisk: "/dev/vdz" } },
    }).a;
    const files = { "p/a.yaml": label("a"), "p/b.yaml": label("b"), "p/c.yml": label("c"), "old.yaml": text };
    const file = write(`nodes: { a: { data: old.yaml, patches: [{ file: p/a.yaml }, "@p/b.yaml", p/c.yml] } }`, files);
    expect(renderAll(readInventory(file)).a.machine).toMatchObject({
      nodeLabels: { a: "x", b: "x", c: "x" },
      install: { disk: "/dev/vdz" },
    });
  });

  test("has all its problems reported with line and column", () => {
    const file = write(`base:
  machine:
    sysctl: {}
  patches: [{ file: gone.yaml }]
nodes:
  a: { classes: [gpu] }
`);
    expect(shortened(problemsOf(() => readInventory(file)))).toEqual([
      "fleet.yaml, line 8, column 13: base.patches[0]: gone.yaml: cannot be read: there is no such file",
      'fleet.yaml, line 7, column 5: base.machine.sysctl: there is no such key. Fix: did you mean "sysctls"?',
      expect.stringMatching(/^fleet.yaml, line 10, column 18: nodes.a.classes\[0\]: there is no class "gpu"/),
    ]);
  });

  test("has a config's problems placed at the layer and line that caused them", () => {
    const file = write(
      `classes:
  slow:
    machine:
      time: { bootTimeout: 5 }
    patches:
      - machine:
          instal: {}
      - file: p.yaml
nodes: { a: { classes: [slow] } }
`,
      { "p.yaml": "\ncluster: { x: 1 }" },
    );
    const problems = shortened(problemsOf(() => readInventoryFile(file).fleet.nodes[0].render(secrets)));
    expect(problems.map((problem) => /^.*?line \d+/.exec(problem)[0]).sort()).toEqual([
      "fleet.yaml (classes.slow), line 8",
      "fleet.yaml (classes.slow.patches[0]), line 11",
      "p.yaml (classes.slow.patches[1]), line 2",
    ]);
  });
});

describe("the editors' schema", () => {
  const text = fs.readFileSync(SCHEMA_FILE, "utf8");
  const fits = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(JSON.parse(text));
  const samples = (page) =>
    [...fs.readFileSync(page, "utf8").matchAll(/```yaml\n(.*?)```/gs)].map(([, sample]) => parse(sample));
  const minimal = { ...parse(HEAD), nodes: { a: null } };

  test("is current: run `npm run generate`", () => expect(text).toBe(inventorySchemaText()));

  test("accepts the example and the manual's samples", () => {
    const example = parse(fs.readFileSync("examples/bare-metal/inventory.yaml", "utf8"));
    const inventories = [
      example,
      ...samples("docs/inventory.md"),
      ...samples("docs/recipes.md").map((base) => ({ base })),
    ];
    expect(inventories.length).toBeGreaterThan(4);
    expect(inventories.filter((inventory) => !fits({ ...minimal, ...inventory }))).toEqual([]);
  });

  test.each([
    (key) => ({ [key("worker")]: {} }),
    (key) => ({ nodes: { a: { [key("hostname")]: "a" } } }),
    (key) => ({ nodes: { a: { type: key("worker") } } }),
    (key) => ({ base: { machine: { network: { interfaces: { eth0: { vlans: { 7: { [key("mtu")]: 1500 } } } } } } } }),
    (key) => ({ classes: { c: { staticNetwork: { [key("gateway")]: "192.0.2.1" } } } }),
    (key) => ({ base: { patches: [{ machine: { [key("sysctls")]: { a: { $patch: "delete" } } } }] } }),
    (key) => ({ base: { patches: [{ apiVersion: "v1alpha1", kind: key("HostnameConfig") }] } }),
    (key) => ({ base: { patches: [{ apiVersion: "v1alpha1", kind: "HostnameConfig", [key("auto")]: "off" }] } }),
  ])("refuses a misspelling: %#", (inventory) => {
    expect([(word) => word, (word) => word.slice(1)].map((key) => fits({ ...minimal, ...inventory(key) }))).toEqual([
      true,
      false,
    ]);
  });
});
