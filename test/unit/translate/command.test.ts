import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { documentsOf } from "../render/support";
import { scratch, talosFleet } from "../../support/run";
import { document, translated } from "./support";

const CILIUM = "cluster:\n  network:\n    cni:\n      name: none\n  proxy:\n    disabled: true\n";
const MOUNTS = "machine:\n  kubelet:\n    extraMounts:\n      - destination: /var/a\n";

async function translate(patch, ...flags) {
  const cwd = scratch({ "patch.yaml": patch });
  fs.chmodSync(path.join(cwd, "patch.yaml"), 0o640);
  const result = await talosFleet(["translate", "patch.yaml", "--talos-version", "v1.14", ...flags], { cwd });
  return { ...result, cwd, file: (name = "patch.yaml") => fs.readFileSync(path.join(cwd, name), "utf8") };
}

test("prints the smallest patch, and says that workers need another", async () => {
  const { code, stdout, stderr, file } = await translate(CILIUM);
  expect(documentsOf(stdout)).toEqual([
    document("KubeFlannelCNIConfig", { $patch: "delete" }),
    document("KubeProxyConfig", { enabled: false }),
  ]);
  expect(stderr).toMatch(/^warning: patch.yaml: the result is for control planes/);
  expect([code, file()]).toEqual([0, CILIUM]);
});

test("writes in place, keeping the file's mode", async () => {
  const { code, stdout, cwd, file } = await translate(MOUNTS, "--in-place", "--kubernetes-version", "1.34.1");
  expect([code, stdout, fs.readdirSync(cwd)]).toEqual([0, "", ["patch.yaml"]]);
  expect(fs.statSync(path.join(cwd, "patch.yaml")).mode & 0o777).toBe(0o640);
  expect(translated([file()], { translate: false }).text).toBe(translated([MOUNTS]).text);
});

test("does not write in place what rests on an assumption", async () => {
  const { code, stderr, file } = await translate(MOUNTS, "--in-place");
  expect([code, file()]).toEqual([1, MOUNTS]);
  expect(stderr).toMatch(/line 3, column 5: machine.kubelet.extraMounts[^]*give --kubernetes-version/);
});

test("writes to a file, and reports as JSON", async () => {
  const { stdout, file } = await translate(CILIUM, "--machine-type", "worker", "--out", "new.yaml", "--json");
  expect(JSON.parse(stdout)).toEqual({ patch: file("new.yaml"), changed: true, warnings: [] });
  expect(documentsOf(file("new.yaml"))).toEqual([{ cluster: { proxy: { disabled: true } } }]);
});

test("leaves a patch that needs no translation as it is", async () => {
  const patch = "# Comments too.\nmachine:\n  certSANs: [oak]\n";
  expect(await translate(patch)).toMatchObject({ code: 0, stdout: patch, stderr: "" });
});

test("refuses a patch whose translation would hold a generated secret", async () => {
  const { code, stdout, stderr } = await translate("cluster:\n  aescbcEncryptionSecret: YWJj\n");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("would have to repeat one of the cluster's secrets");
});

test.each([
  ["machine:\n  netwrk: {}\n", [], 1, "patch.yaml, line 2, column 3"],
  [CILIUM, ["--talos-version", "new"], 2, "--talos-version must be a version"],
  [CILIUM, ["--after", "gone.yaml"], 2, "there is no such file"],
  [CILIUM, ["--out", "gone/new.yaml"], 1, "its folder does not exist"],
])("names what is wrong (%#)", async (patch, flags, code, message) => {
  expect(await translate(patch, ...flags)).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("translates for the newest contract unless told another, and says so", async () => {
  const { stdout, stderr } = await talosFleet(["translate", "patch.yaml"], { cwd: scratch({ "patch.yaml": CILIUM }) });
  expect(stdout).toContain("KubeFlannelCNIConfig");
  expect(stderr).toContain("for the contract v1.14");
});
