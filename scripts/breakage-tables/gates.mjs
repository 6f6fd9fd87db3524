import path from "node:path";
import { kubernetesPath, moduleFolder, readGo } from "./sources.mjs";

const GATE_SOURCES = [
  "client-go/features/known_features.go",
  "component-base/logs/api/v1/kube_features.go",
  "component-base/metrics/features",
  "component-base/zpages/features",
  "controller-manager/pkg/features",
  "apiextensions-apiserver/pkg/features",
  "apiserver/pkg/features",
  "kubernetes/pkg/features",
];

const NAME = /^\s*(?:const )?(\w+)(?:\s+(?:featuregate\.)?Feature)?\s+= "(\w+)"/gm;
const SPECS = /^\s*(?:\w+\.)?(\w+):\s+(\{Default:.*\}|\{\s*(?:\{Version:.*\s*)+\})/gm;

/** Each gate's default at this minor release, and whether it is locked to it. */
function gatesIn(source, minor) {
  const names = new Map([...source.matchAll(NAME)].map(([, constant, name]) => [constant, name]));
  const gates = new Map();
  for (const [, constant, specs] of source.matchAll(SPECS)) {
    const since = (spec) => Number(/MustParse\("\d\.(\d+)/.exec(spec)?.[1] ?? 0);
    const spec = specs.split("\n").findLast((line) => /\bDefault:/.test(line) && since(line) <= minor);
    if (!spec) continue;
    const state = /\bDefault: (\w+)/.exec(spec)[1] === "true" ? "on" : "off";
    gates.set(names.get(constant) ?? constant, /LockToDefault: true/.test(spec) ? `${state} locked` : state);
  }
  return gates;
}

export const kubernetesGates = (minor) =>
  gatesIn(GATE_SOURCES.map((place) => readGo(kubernetesPath(place, minor))).join("\n"), minor);

export const etcdGates = (minor) =>
  gatesIn(readGo(path.join(moduleFolder("go.etcd.io/etcd/server/v3", minor), "features")), minor);

export function admissionPlugins(minor) {
  const source = readGo(kubernetesPath("kubernetes/pkg/kubeapiserver/options/plugins.go", minor));
  const imports = [...source.matchAll(/^\s*(\w+ )?"k8s\.io\/(\S+)"/gm)];
  const ordered = /AllOrderedPlugins = \[\]string\{([^}]*)/.exec(source)[1];
  const names = [...ordered.matchAll(/^\s*(\w+)\.(\w+),/gm)].map(([, alias, constant]) => {
    const [, , place] = imports.find(([, given, from]) => (given?.trim() ?? path.basename(from)) === alias);
    const plugin = readGo(kubernetesPath(place, minor), { recursive: false });
    return new RegExp(`\\b${constant}(?: string)?\\s+= "(\\w+)"`).exec(plugin)[1];
  });
  return new Map(names.map((name) => [name, ""]));
}
