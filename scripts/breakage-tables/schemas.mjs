import path from "node:path";
import { kubernetesPath, readGo } from "./sources.mjs";

/** Each type's Go package, and the first minor release to read it from. */
export const SCHEMAS = {
  KubeletConfiguration: { place: "kubelet/config/v1beta1", since: 29 },
  KubeSchedulerConfiguration: { place: "kube-scheduler/config/v1", since: 30 },
  Policy: { place: "apiserver/pkg/apis/audit/v1", since: 29 },
  AuthenticationConfiguration: { place: "apiserver/pkg/apis/apiserver/v1beta1", since: 30 },
};

/** Types that decode themselves, or that are in a module which is not read. */
const LEAVES = {
  Duration: "duration",
  ResourceList: "{}quantity",
  Quantity: "quantity",
  QuantityValue: "quantity",
  TimeOrMetaDuration: "any",
  RawExtension: "any",
  ObjectMeta: "any",
  Taint: "Taint",
};
const TAINT = { key: "string", value: "string", effect: "string", timeAdded: "any" };

/** The type of each `Struct.field` that `root` leads to. */
export function schemaOf(root, minor) {
  const fields = new Map();

  function resolve(type, folder) {
    const [, list, map, rest] = /^\*?(?:(\[\])|(map\[[\w.]+\]))?(.*)$/.exec(type);
    if (type === "[]byte") return "string";
    if (list || map) return (list ? "[]" : "{}") + resolve(rest, folder);
    if (/^(string|bool|u?int\d*|float\d+)$/.test(rest)) return rest.replace(/^u|\d+$/g, "");
    const { name, home, source } = locate(rest, folder);
    if (name === "Taint") for (const [key, leaf] of Object.entries(TAINT)) fields.set(`Taint.${key}`, leaf);
    if (LEAVES[name]) return LEAVES[name];
    const [, underlying] = new RegExp(`^type ${name} (?:= )?(\\S+)`, "m").exec(source());
    if (underlying !== "struct") return resolve(underlying, home);
    addFields(name, rest, folder);
    return name;
  }

  function locate(type, folder) {
    const [name, alias] = type.split(".").reverse();
    const read = (place) => readGo(kubernetesPath(place, minor), { recursive: false });
    const imports = alias ? [...read(folder).matchAll(/^\s*(\w+ )?"k8s\.io\/(\S+)"/gm)] : [];
    const home = imports.find(([, given, from]) => (given?.trim() ?? path.basename(from)) === alias)?.[2] ?? folder;
    return { name, home, source: () => read(home) };
  }

  function addFields(owner, type, folder) {
    const { name, home, source } = locate(type, folder);
    if (name === "TypeMeta") return ["apiVersion", "kind"].forEach((key) => fields.set(`${owner}.${key}`, "string"));
    const [, body] = new RegExp(`^type ${name} struct \\{([^]*?)^\\}`, "m").exec(source());
    for (const [, embedded] of body.matchAll(/^\t([\w.]+)$/gm)) addFields(owner, embedded, home);
    for (const [, fieldType, key] of body.matchAll(/(\S+)\s+`[^`\n]*json:"([\w-]*)/g)) {
      if (key === "") addFields(owner, fieldType, home);
      else if (key !== "-") fields.set(`${owner}.${key}`, resolve(fieldType, home));
    }
  }

  if (minor >= SCHEMAS[root].since) resolve(root, SCHEMAS[root].place);
  return fields;
}
