import fs from "node:fs";
import path from "node:path";
import YAML from "yaml";
import { ConfigError, patchFile, renderConfig } from "../../../sdk/config";
import { optionsFor } from "../render/support";

const read = (file) => fs.readFileSync(file, "utf8");

const optionsOf = (given) =>
  optionsFor(12, { clusterName: "demo", clusterEndpoint: "https://192.0.2.10:6443", ...given });

export function verdictOf(options) {
  try {
    return { errors: [], warnings: renderConfig(options).warnings.map(String) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { errors: error.problems.map(String), warnings: [] };
  }
}

const FIXTURES = "test/fixtures/breakage-cases";

/** Inputs reduced from public reports. */
export const REPORTED = fs.readdirSync(FIXTURES).map((name) => {
  const folder = path.join(FIXTURES, name);
  const { talosVersion, osVersion, kubernetesVersion, machineType, options, expect, mentions } = JSON.parse(
    read(`${folder}/case.json`),
  );
  const files = fs.readdirSync(folder).filter((file) => file.startsWith("patch-"));
  const patches = files.sort().map((file) => patchFile(path.join(folder, file)));
  const all = { talosVersion, osVersion, kubernetesVersion, machineType, ...options, patches };
  return { name, verdict: expect, mentions, options: optionsOf(all) };
});

/**
 * The rows of families/*.txt: `SETTINGS | VERDICT MENTION | PATCH | OPTIONS`. The settings are the OS, which is also the
 * contract unless one such as `c1.11` is given, a Kubernetes version, `worker` and a mode. In a patch that is a list,
 * each item is a document, and `kind: Link` stands for a LinkConfig.
 */
export const FAMILIES = fs.readdirSync(path.join(import.meta.dirname, "families")).flatMap((file) => {
  const lines = read(path.join(import.meta.dirname, "families", file)).split("\n");
  return lines
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const [settings, expected, patch, options = "{}"] = line.split(" | ");
      const word = (pattern) => settings.split(" ").find((each) => pattern.test(each));
      const [, verdict, mentions] = /^(\w+) ?(.*)$/.exec(expected);
      const osVersion = word(/^v1/);
      const patches = [YAML.parse(patch)]
        .flat()
        .map((part) => (part.kind ? { apiVersion: "v1alpha1", ...part, kind: `${part.kind}Config` } : part))
        .filter((part) => Object.keys(part).length > 0)
        .map((part) => JSON.stringify(part));
      const all = {
        talosVersion: word(/^c1/)?.replace("c", "v") ?? osVersion.replace(/\.\d+$/, ""),
        osVersion,
        kubernetesVersion: word(/^1\./) ?? "1.34.3",
        machineType: word(/^worker$/) ?? "controlplane",
        mode: word(/^(cloud|container)$/),
        patches,
        ...YAML.parse(options),
      };
      return { name: `${file}: ${line}`, verdict, mentions, options: optionsOf(all) };
    });
});

export function apiServerErrors(extraArgs) {
  const patches = [{ cluster: { apiServer: { extraArgs } } }];
  return verdictOf(optionsOf({ talosVersion: "v1.12", kubernetesVersion: "1.34.3", patches })).errors;
}
