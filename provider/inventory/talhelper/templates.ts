// talhelper runs patches, labels and annotations as Go templates over the v1alpha1 document, by its Go field names.
import { V1ALPHA1, type Document } from "../../config/document";
import { documentType, type Type } from "../../config/model";
import { ConfigError, messageOf, type Source } from "../../core/problem";
import { compileTemplate, type Value as TemplateValue } from "../../core/template";
import { Struct } from "../../core/template/functions";
import { SPRIG } from "../../core/template/sprig";
import { isUnknown } from "../../core/unknown";
import { getOwn, isList, isMapping, valueAt, type Value } from "../../core/value";
import type { Variables } from "./variables";

const ROOT_FIELDS = ["ConfigVersion", "ConfigDebug", "ConfigPersist", "MachineConfig", "ClusterConfig"];

/** Other Go names end in their YAML key, or in that key and "Config": `InstallImage`, `APIServerConfig`. */
const IRREGULAR: Readonly<Record<string, string>> = {
  Searches: "searchDomains",
  PodSubnet: "podSubnets",
  ServiceSubnet: "serviceSubnets",
  DeviceName: "device",
  BondHashPolicy: "xmitHashPolicy",
  NetworkDeviceBus: "busPath",
  NetworkDeviceHardwareAddress: "hardwareAddr",
  NetworkDevicePermanentAddress: "permanentAddr",
};

/** Runs a template, so that each secret that it copies is still a stand-in. `source` is its first line. */
export function runTemplate(template: string, source: Source, config: Document, variables: Variables): string {
  if (!template.includes("{{")) return template;
  const run = (text: string, shown: (text: string) => string) =>
    compileTemplate(text, ROOT_FIELDS, SPRIG)(goValue(config, documentType(V1ALPHA1), shown));
  const attempt = (text: string) => {
    try {
      const result = run(text, (value) => variables.hide(value));
      if (variables.reveal(result) === run(variables.reveal(text), (value) => value)) return { result };
      return { failure: "it computes with a secret, so its result cannot be written in clear" };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  };
  const { result, failure } = attempt(template);
  if (result !== undefined) return result;

  // The line to blame is the first with which the template fails in this way, whatever blocks are still open there.
  const lines = template.split("\n");
  const failsAt = (index: number) =>
    [0, 1, 2, 3].some(
      (open) => attempt(lines.slice(0, index + 1).join("\n") + "{{end}}".repeat(open)).failure === failure,
    );
  const offset = Math.max(
    0,
    lines.findIndex((line, index) => line.includes("{{") && failsAt(index)),
  );
  const at = { name: source.name, line: (source.line ?? 1) + offset };
  throw new ConfigError([
    { source: at, message: `this template cannot be imported: ${failure}`, fix: "write its result out" },
  ]);
}

function goValue(value: Value | undefined, type: Type, shown: (text: string) => string): TemplateValue {
  if (type.secret || isUnknown(value)) throw new Error("it reads one of the cluster's secrets");
  if (type.kind === "struct") {
    if (value === undefined && type.pointer) return undefined;
    return new Struct((name) => {
      const key = keyFor(name, [...type.fields.keys()]);
      if (key === undefined) throw new Error(`the field ${name} is not one that the importer knows`);
      return goValue(valueAt(value, [key]), type.fields.get(key)!, shown);
    });
  }
  const item = type.kind === "list" || type.kind === "map" ? type.item : type;
  if (type.kind === "list" || isList(value))
    return (isList(value) ? value : []).map((each) => goValue(each, item, shown));
  if (type.kind === "map" || isMapping(value)) {
    const entries = Object.entries(isMapping(value) ? value : {});
    return Object.fromEntries(entries.map(([key, each]) => [shown(key), goValue(each, item, shown)]));
  }
  if (value === undefined || value === null) {
    // Go prints a pointer that is not set as <nil>, and takes one that is set for true whatever it points at.
    if (type.pointer) throw new Error("it reads an optional field that is not set");
    return type.kind === "bool" ? false : type.kind === "int" ? 0 : "";
  }
  return typeof value === "string" ? shown(value) : typeof value === "bigint" ? Number(value) : value;
}

function keyFor(name: string, keys: readonly string[]): string | undefined {
  const irregular = getOwn(IRREGULAR, name);
  if (irregular) return keys.find((key) => key === irregular);
  const endings = [name, name.replace(/Config$/, "")].map((form) => form.toLowerCase());
  return keys
    .filter((key) => endings.some((form) => form.endsWith(key.toLowerCase())))
    .sort((a, b) => b.length - a.length)[0];
}
