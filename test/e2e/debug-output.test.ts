import { expect, test } from "vitest";
import { secretsIn } from "../support/e2e";
import { Stack } from "../support/pulumi";

const PROGRAM = `
  const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.3" });
  new talos.Talosconfig("t", { secrets, clusterName: "c", nodes: ["127.0.0.1"] });
  exports.text = secrets.text;
`;

test("`up --json --debug` prints none of the cluster's secrets", async () => {
  const stack = await Stack.create(PROGRAM);
  const output = await stack.up("--json", "--debug");
  expect(output).toMatch(/RegisterResource RPC finished: resource:s\[.*resp: \[secret\]/);
  expect(secretsIn((await stack.outputs()).text).filter((secret) => output.includes(secret))).toEqual([]);
});
