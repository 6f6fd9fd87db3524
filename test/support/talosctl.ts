import fs from "node:fs";
import path from "node:path";
import { parseAllDocuments } from "yaml";
import { mustRun, run, scratch } from "./run";

/** The release of the talosctl that the tests run. */
export const TALOSCTL = { osVersion: { major: 1, minor: 12, patch: 6 } };

/** The documents of a YAML text as plain data, read by a parser that is not ours. */
export const asData = (text) => parseAllDocuments(text, { intAsBigInt: true }).map((document) => document.toJS());

const generated = new Map();
let folder;
let files = 0;

function save(content) {
  const file = path.join((folder ??= scratch()), `${files++}.yaml`);
  fs.writeFileSync(file, content);
  return file;
}

async function generate(contract) {
  const cwd = scratch();
  // From v1.7 a bundle has an RSA key, which takes seconds to make.
  const bundle = Number(contract.split(".")[1]) >= 7 ? "v1.6" : contract;
  await mustRun("talosctl", ["gen", "secrets", "--talos-version", bundle], { cwd });
  const versions = ["--talos-version", contract, "--kubernetes-version", "1.34.1"];
  const options = [...versions, "--with-secrets=secrets.yaml", "--with-docs=false", "--with-examples=false"];
  await mustRun("talosctl", ["gen", "config", "test", "https://192.0.2.1:6443", ...options], { cwd });
  return cwd;
}

/** The text of the config that talosctl generates for a contract and a machine type. */
export async function talosctlConfig(contract, machineType) {
  if (!generated.has(contract)) generated.set(contract, generate(contract));
  return fs.readFileSync(path.join(await generated.get(contract), `${machineType}.yaml`), "utf8");
}

/** `{ text }` if talosctl applies the patches, else `{ refusal }`. The text is as Talos writes it once it has read it. */
export async function talosctlPatch(config, patches) {
  // After an RFC 6902 patch talosctl prints the raw result. A strategic patch that changes nothing makes it read that.
  const isList = /^\s*(#.*\s*|---\s*)*(- |-\n|\[)/.test(String(patches.at(-1)));
  const saved = [config, ...patches, ...(isList ? ["debug: null"] : [])].map(save);
  const flags = saved.slice(1).flatMap((file) => ["--patch", `@${file}`]);
  const { code, stdout, stderr } = await run("talosctl", ["machineconfig", "patch", saved[0], ...flags]);
  saved.forEach((file) => fs.rmSync(file));
  return code === 0 ? { text: stdout } : { refusal: stderr };
}

/** What `talosctl validate` says against the config, or `undefined` if it passes. */
export async function talosctlRefusal(config, { mode = "metal", strict = false } = {}) {
  const file = save(config);
  const { code, stderr } = await run("talosctl", ["validate", "--config", file, "--mode", mode, `--strict=${strict}`]);
  fs.rmSync(file);
  return code === 0 ? undefined : stderr;
}
