import { parseAllDocuments } from "yaml";
import { ConfigError, generateSecrets } from "../../../sdk/config";

/** A bundle for contracts from v1.3. That of v1.3 has no RSA key, which takes seconds to make. */
export const secrets = await generateSecrets({ talosVersion: "v1.3" });

/** A bundle for contracts up to v1.2, with an AES-CBC secret. */
export const oldSecrets = await generateSecrets({ talosVersion: "v1.2" });

/** Options that render, with a Kubernetes version that fits the contract. */
export function optionsFor(minor, more = {}) {
  return {
    secrets: minor < 3 ? oldSecrets : secrets,
    clusterName: "prod",
    clusterEndpoint: "https://192.0.2.10:6443",
    machineType: "controlplane",
    talosVersion: `v1.${minor}`,
    kubernetesVersion: `1.${22 + minor}.1`,
    ...more,
  };
}

/** Read by another YAML reader than ours. */
export const documentsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());

export const documentOf = (text, kind) => documentsOf(text).find((document) => document.kind === kind);

/** The problems that `action` throws, as text. */
export function problemsOf(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof ConfigError) return error.problems.map(String);
    throw error;
  }
  throw new Error("nothing was refused");
}

export const minors = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
