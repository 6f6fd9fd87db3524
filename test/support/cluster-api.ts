import fs from "node:fs";
import path from "node:path";
import { parse, stringify } from "yaml";
import { ClusterApiBootstrap } from "../../sdk/kubernetes";
import { declaredBy } from "./declared";
import { mustRun, scratch } from "./run";

let generating;

/** A cluster's secrets as talosctl makes them, in a file and in each layout of the Secret's `data`. */
export function talosctlSecrets() {
  return (generating ??= (async () => {
    const file = path.join(scratch(), "secrets.yaml");
    // A bundle of this contract has no RSA key, which takes seconds to make.
    await mustRun("talosctl", ["gen", "secrets", "--talos-version=v1.6", "--output-file", file]);
    const text = fs.readFileSync(file, "utf8");
    const bundle = parse(text);
    const parts = { certs: bundle.certs, kubeSecrets: bundle.secrets, trustdInfo: bundle.trustdinfo };
    const legacy = Object.fromEntries(Object.entries(parts).map(([key, part]) => [key, btoa(stringify(part))]));
    return { file, text, bundle, current: { bundle: btoa(text) }, legacy };
  })());
}

export const GROVE = { clusterName: "grove", controlPlaneEndpoint: { host: "192.0.2.1", port: 6443 } };

export const owner = (generateType, spec = {}, fields = {}) => ({
  version: "v1.34.1",
  config: { generateType, talosVersion: "v1.12", ...spec },
  ...fields,
});

/** The component under Pulumi's mocks. `secrets` holds each Secret's decoded data by its name. */
export async function bootstrap(args, options) {
  const declared = await declaredBy(() => {
    const { machines, machineDeployments, machinePools, conditions, talosconfig } = new ClusterApiBootstrap("capi", {
      ...GROVE,
      ...(typeof args === "function" ? args() : args),
    });
    return { machines, machineDeployments, machinePools, conditions, talosconfig };
  }, options);
  return { ...declared, secrets: options?.preview ? undefined : byName(declared.objects) };
}

export function byName(secrets) {
  const decoded = (data) => Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  return Object.fromEntries(secrets.map(({ metadata, data }) => [metadata.name, decoded(data)]));
}
