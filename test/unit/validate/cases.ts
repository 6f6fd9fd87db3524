import { createPrivateKey } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import YAML from "yaml";
import { isMapping } from "../../../provider/core/value";
import { tryParseVersion } from "../../../provider/core/version";
import { MODES } from "../../../provider/config/validate";
import { loadConfig } from "../../../provider/config/yaml";
import { createCa } from "../../../provider/pki";
import { run, scratch } from "../../support/run";

export const TALOSCTL = "v1.12.6";

const ca = await createCa({ keyType: "ec" });
const keyAs = (type) => createPrivateKey(ca.key).export({ type, format: "pem" });
const PLACEHOLDERS = {
  KEY32: Buffer.alloc(32, 1).toString("base64"),
  CERTIFICATE: ca.crt,
  EC_KEY: keyAs("sec1"),
  PKCS8_KEY: keyAs("pkcs8"),
};

/** The least that Talos takes. */
const base = (isWorker) => ({
  version: "v1alpha1",
  machine: {
    type: isWorker ? "worker" : "controlplane",
    ca: { crt: "AA==", key: isWorker ? "" : "AA==" },
    install: { disk: "/dev/sda" },
  },
  cluster: { controlPlane: { endpoint: "https://192.0.2.1:6443" } },
});

function overlay(under, over) {
  if (!isMapping(under) || !isMapping(over)) return over;
  return { ...under, ...Object.fromEntries(Object.keys(over).map((key) => [key, overlay(under[key], over[key])])) };
}

/** A config made of the least v1alpha1 document and `change`, with the options that `settings` name. */
export function makeCase(settings, change) {
  const words = settings.split(" ");
  const parts = [YAML.parse(change, (_, value) => PLACEHOLDERS[value] ?? value)].flat();
  const documents = [
    parts.filter((part) => !part.kind).reduce(overlay, base(words.includes("worker"))),
    ...parts
      .filter((part) => part.kind)
      .map((part) => ({ apiVersion: "v1alpha1", ...part, kind: `${part.kind}Config` })),
  ];
  const text = documents.map((document) => JSON.stringify(document)).join("\n---\n");
  const release = words.find(tryParseVersion) ?? TALOSCTL;
  const options = {
    osVersion: tryParseVersion(release),
    mode: words.find((word) => MODES.includes(word)) ?? "metal",
    strict: words.includes("strict"),
    knownBreakage: false,
  };
  return { text, release, options, load: () => loadConfig(text, options) };
}

export const CASES = ["v1alpha1", "documents"].flatMap((table) => {
  const lines = fs.readFileSync(path.join(import.meta.dirname, "tables", `${table}.txt`), "utf8").split("\n");
  return lines
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const [settings, expected, change] = line.split("|").map((cell) => cell.trim());
      const paths = expected
        .replace(/^(ok|warn)\b/, "")
        .split(" ")
        .filter(Boolean)
        .sort();
      const warns = expected.startsWith("warn");
      return { line, errors: warns ? [] : paths, warnings: warns ? paths : [], ...makeCase(settings, change) };
    });
});

export const pathsOf = (problems) => problems.map((problem) => problem.path ?? ".").sort();

export async function talosctlValidate(text, { mode = "metal", strict = false } = {}) {
  const config = path.join(scratch({ "config.yaml": text }), "config.yaml");
  return run("talosctl", ["validate", "--config", config, "--mode", mode, `--strict=${strict}`]);
}
