import fs from "node:fs";
import path from "node:path";
import Ajv2020 from "ajv/dist/2020";
import { run, scratch } from "../../support/run";
import { sharedPath } from "../../support/shared";

/** What the real talosctl, which is 1.12, finds wrong with a config. Empty if nothing. */
export async function talosctlErrors(text) {
  const file = path.join(scratch({ "config.yaml": text }), "config.yaml");
  const { code, output } = await run("talosctl", ["validate", "--mode", "metal", "--config", file]);
  return code === 0 ? "" : output;
}

const validators = new Map();

/** What Talos's published schema finds wrong with the documents that have a kind. It omits v1alpha1's old fields. */
export function schemaErrors(documents, contract) {
  if (!validators.has(contract)) {
    const schema = JSON.parse(fs.readFileSync(sharedPath("talos/schemas", `${contract}.json`), "utf8"));
    validators.set(contract, new Ajv2020({ strict: false, unicodeRegExp: false, logger: false }).compile(schema));
  }
  const validate = validators.get(contract);
  // The 1.14 schema misspells this kind.
  const spelt = (document) =>
    document.kind === "UnattendedInstallConfig" ? { ...document, kind: "UnattendedInstall" } : document;
  return documents
    .filter((document) => document.kind && !validate(spelt(document)))
    .map((document) => JSON.stringify(document));
}
