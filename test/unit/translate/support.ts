import { rewritePatch } from "../../../provider/config/translate/rewrite";
import { render as renderParts } from "../../../provider/config/render";
import { validate } from "../../../provider/config/validate";
import { ConfigError, renderConfig } from "../../../sdk/config";
import { documentsOf, secrets } from "../render/support";
import { lostSettings } from "./lost";

export { secrets };

export const options = {
  secrets,
  clusterName: "grove",
  clusterEndpoint: "https://192.0.2.5:6443",
  machineType: "controlplane",
  kubernetesVersion: "1.34.1",
  installImage: "example.org/installer:v1",
};

export const CONTRACTS = ["v1.12", "v1.13", "v1.14"];

/** With `knownBreakage: false`, only Talos's own rules judge the config: random flags and fields break any node. */
function renderJudged({ knownBreakage = true, ...given }) {
  if (knownBreakage) return renderConfig(given);
  const rendered = renderParts({ ...given, validate: false });
  const { errors } = validate(rendered.config, { ...rendered.target, knownBreakage });
  if (errors.length > 0) throw new ConfigError(errors);
  return rendered;
}

/** Renders with translation. `get` finds a document by `Kind` or `Kind/name`, and drops those keys. */
export function translated(patches, overrides = {}) {
  const { text, warnings } = renderJudged({
    ...options,
    talosVersion: "v1.14",
    translate: true,
    patches,
    ...overrides,
  });
  const documents = documentsOf(text);
  const all = (kind) => documents.filter((document) => document.kind === kind);
  const get = (id) => {
    const [kind, ...name] = id.split("/");
    const found = all(kind).find((document) => name.length === 0 || document.name === name.join("/"));
    return (
      found &&
      Object.fromEntries(Object.entries(found).filter(([key]) => !["apiVersion", "kind", "name"].includes(key)))
    );
  };
  return { text, warnings: warnings.map(String), documents, all, get, ...documents[0] };
}

/** The config that the patches give on 1.11, or undefined if they are refused there. */
export function onClassic(patches, overrides = {}) {
  const render = (list) => renderJudged({ ...options, talosVersion: "v1.11", patches: list, ...overrides }).text;
  try {
    return { unpatched: render([]), classic: render(patches) };
  } catch (error) {
    if (error.name === "ConfigError") return undefined;
    throw error;
  }
}

export const lostIn = (result, classic) => lostSettings({ ...classic, translated: result.text });

export const interfaces = (...devices) => ({ machine: { network: { interfaces: devices } } });
export const document = (kind, fields) => ({ apiVersion: "v1alpha1", kind, ...fields });

/** It ends the default DHCP, after which documents can say all that v1alpha1's interfaces do. */
export const OWN_LINK = document("LinkConfig", { name: "eth9", up: true });

/** Each patch as the translate command rewrites it, after those before it. */
export function rewritten(patches, target) {
  const { kubernetesVersion, installImage } = options;
  const named = patches.map((patch, index) => ({ name: `patch-${index}`, patch }));
  return named.map((patch, index) => {
    const known = { ...target, kubernetesVersion, installImage, installDisk: "/dev/sda", after: named.slice(0, index) };
    return rewritePatch(patch, known).text ?? patch;
  });
}
