import { type Config, findDocument, V1ALPHA1 } from "../config/document";
import { isMapping, isPlainObject, type Mapping, valueAt } from "../core/value";
import { ConfigError, type ProblemFields, type Source } from "../core/problem";
import { bundleProblems, copyBundle, type SecretsBundle } from "../config/secrets";
import { decodeText, readYaml, type YamlDocument } from "../config/yaml";
import { yaml } from "../config/yaml/library";
import { unencrypted } from "../config/yaml/sops";
import { contentProblems } from "./check-secrets";
import { secretsIn } from "./secrets-from-config";
import { withBundleKeys } from "./structured";

/** The bundle as `talosctl gen secrets` writes it. */
export function formatSecrets(bundle: SecretsBundle): string {
  const problems = isMapping(bundle) ? bundleProblems(bundle) : [{ message: "a secrets bundle must be an object" }];
  if (problems.length > 0) throw new ConfigError(problems);
  // Not our own writer, which sorts keys.
  return yaml().stringify(copyBundle(bundle), { indent: 4, lineWidth: 0, version: "1.1" });
}

/**
 * Reads a `secrets.yaml`, or takes the bundle out of a control plane's config of any contract. It also reads the
 * `machine_secrets` of Terraform and the `machineSecrets` of pulumi-talos, as an object or as JSON or YAML.
 * Throws a `ConfigError` for a worker's config, an incomplete bundle, or a key that does not match its certificate.
 */
export function parseSecrets(content: string | Uint8Array | object, sourceName = "secrets"): SecretsBundle {
  const source = { name: sourceName };
  if (isPlainObject(content)) return parseSecrets(JSON.stringify(content), sourceName);
  if (typeof content !== "string" && !(content instanceof Uint8Array)) {
    throw new ConfigError([{ source, message: "must be the text of a secrets.yaml or of a control plane's config" }]);
  }
  const documents = readYaml(typeof content === "string" ? content : decodeText(content, sourceName), sourceName);
  unencrypted(documents.map(({ root }) => root));
  // A config is not checked against the model: one of a newer Talos holds its secrets in the same places.
  const mappings = documents.map(({ data }) => data).filter(isMapping);
  if (mappings.some((data) => "machine" in data || "kind" in data)) return fromConfig(mappings, source);
  return fromBundle(documents, source);
}

function fromBundle([first, second]: YamlDocument[], source: Source): SecretsBundle {
  const data = isMapping(first?.data) ? withBundleKeys(first.data) : first?.data;
  if (!first || !isMapping(data) || !["cluster", "secrets", "trustdinfo", "certs"].some((key) => key in data)) {
    const message = first ? "is neither a secrets.yaml nor a control plane's config" : "is empty";
    const fix = typeof data === "string" ? "pass the file's content, not its path" : undefined;
    throw new ConfigError([{ source, message, fix }]);
  }
  if (second) throw new ConfigError([{ source: second.root.source, message: "a secrets.yaml has only one document" }]);
  return checked(data, (problem) => ({ ...problem, source: first.locate(problem.path?.split(".") ?? []) }));
}

function fromConfig(config: Config, source: Source): SecretsBundle {
  const type = valueAt(findDocument(config, V1ALPHA1), ["machine", "type"]);
  if (type !== "controlplane" && type !== "init") {
    const what = type === "worker" || type === "join" ? "a worker's config" : "not a control plane's config";
    const fix = "use the cluster's secrets.yaml, or the config of a control plane";
    throw new ConfigError([{ source, message: `this is ${what}, so it holds no CA keys`, fix }]);
  }
  return checked(secretsIn(config), ({ path, message, fix }) => ({
    source,
    message: `the config gives no whole bundle: ${path} ${message}`,
    fix,
  }));
}

function checked(data: Mapping, place: (problem: ProblemFields) => ProblemFields): SecretsBundle {
  const missing = bundleProblems(data);
  const problems = missing.length > 0 ? missing : contentProblems(copyBundle(data));
  if (problems.length > 0) throw new ConfigError(problems.map(place));
  return copyBundle(data);
}
