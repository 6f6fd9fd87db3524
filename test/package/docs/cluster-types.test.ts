import { expect, test } from "vitest";
import { compile } from "./support";

const PREAMBLE = `
import * as talos from "pulumi-talos-fleet";
declare const common: { clusterName: string; clusterEndpoint: string; talosVersion: string; kubernetesVersion: string };
declare const configuration: talos.ClusterConfiguration, names: string[], whole: talos.ClusterArgs;
`;
const nodes = (fields) => `nodes: Object.fromEntries(names.map((name) => [name, { node: name, ${fields} }]))`;

test("both forms of a Cluster's arguments compile with nodes that a function makes, and a wrong type does not", () => {
  const forms = [
    `{ ...common, ${nodes('type: "controlplane", cni: "none"')} }`,
    `{ configuration, ${nodes("")} }`,
    "whole",
    `{ ...common, ${nodes('type: "master"')} }`,
  ];
  const errors = compile(forms.map((args) => `${PREAMBLE} new talos.Cluster("a", ${args});`));
  expect(errors.map(({ length }) => length)).toEqual([0, 0, 0, 1]);
});
