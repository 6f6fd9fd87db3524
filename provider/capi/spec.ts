// From a TalosConfig in any of its forms to a checked spec.
import { isMapping, type Value, valueAt } from "../core/value";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../core/problem";
import { anything, conform, listOf, object, oneOf, type Shape } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { tryParseVersion } from "../core/version";
import { decodeText, nodeAt, readYaml, type YamlDocument } from "../config/yaml";
import type { TalosConfigSpec } from "./types";

/** Where each kind holds the spec. */
const SPEC_PATHS = new Map<unknown, Path>([
  ["TalosConfig", ["spec"]],
  ["TalosConfigTemplate", ["spec", "template", "spec"]],
  ["TalosControlPlane", ["spec", "controlPlaneConfig", "controlplane"]],
]);
const KINDS = "a TalosConfig, a TalosConfigTemplate or a TalosControlPlane";

/** The bootstrap provider reads the major and the minor number, and takes anything after a further dot. */
const TALOS_VERSION = /^v?(\d+\.\d+)($|\.)/;

const SPEC: Shape = object(
  {
    generateType: oneOf("controlplane", "worker", "init", "join", "none"),
    talosVersion: {
      type: "string",
      verbatim: true,
      rule: { test: (text) => text === "" || TALOS_VERSION.test(text), expected: 'a Talos version such as "v1.12"' },
    },
    data: { type: "string", verbatim: true },
    configPatches: listOf(anything),
    strategicPatches: listOf(anything),
    hostname: object({ source: { type: "string" } }),
  },
  "generateType",
);

const UNKNOWN_SPEC = { generateType: UNKNOWN, talosVersion: UNKNOWN } as unknown as TalosConfigSpec;

/** `base` is the path of `config` among the arguments. `owner` picks one of several manifests. */
export function readSpec(config: unknown, base: Path, owner: string): TalosConfigSpec {
  const name = formatPath(base);
  if (isUnknown(config)) return UNKNOWN_SPEC;
  const text = config instanceof Uint8Array ? decodeText(config, name) : config;
  const document = typeof text === "string" ? chooseDocument(readYaml(text, name), name, owner) : undefined;
  const manifest = (document ? document.data : config) as Value;
  const kind = valueAt(manifest, ["kind"]);
  const specPath = kind === undefined ? [] : SPEC_PATHS.get(kind);
  if (!specPath) throw new ConfigError([{ path: name, message: `is not ${KINDS}, or the spec of one` }]);

  const problems: ProblemFields[] = [];
  const report = (path: Path, message: string, fix?: string) => {
    const place = document
      ? { source: document.locate(path), path: formatPath(path) }
      : { path: formatPath([...base, ...path]) };
    problems.push({ ...place, message, fix });
  };
  const spelling = (path: Path) => {
    const node = document && nodeAt(document.root, path);
    return node?.kind === "scalar" ? node.text : undefined;
  };
  let written = specPath.reduce<Value | undefined>((at, key) => (isUnknown(at) ? at : valueAt(at, [key])), manifest);
  if (isUnknown(written)) return UNKNOWN_SPEC;
  // v1alpha3 takes an empty type for a worker.
  if (isMapping(written) && written.generateType === "") written = { ...written, generateType: "worker" };
  const spec = conform(written ?? {}, SPEC, specPath, { report, spelling }) as unknown as TalosConfigSpec | undefined;

  const source = spec?.hostname?.source;
  if (source && !isUnknown(source) && !["MachineName", "InfrastructureName"].includes(source)) {
    report([...specPath, "hostname", "source"], `"${source}" is not MachineName or InfrastructureName`);
  }
  if (spec?.generateType === "none" && !spec.data?.trim()) {
    report([...specPath, "data"], 'is required with generateType "none"');
  }
  if (!spec || problems.length > 0) throw new ConfigError(problems);
  return { ...spec, talosVersion: releaseOf(spec.talosVersion) };
}

function releaseOf(talosVersion: string | undefined): string | undefined {
  if (!talosVersion) return undefined;
  if (isUnknown(talosVersion) || tryParseVersion(talosVersion)) return talosVersion;
  return `v${TALOS_VERSION.exec(talosVersion)![1]}`;
}

/** A cluster's template holds many objects, and often more than one of ours. */
function chooseDocument(documents: readonly YamlDocument[], name: string, owner: string): YamlDocument {
  const refuse = (message: string, fix?: string) => new ConfigError([{ path: name, message, fix }]);
  const [first, second] = documents;
  if (!first) throw refuse("is empty");
  if (typeof first.data === "string") throw refuse(`is not ${KINDS}`, "give the file's content, not its path");
  if (!second) return first;
  const nameOf = ({ data }: YamlDocument) => valueAt(data, ["metadata", "name"]);
  const candidates = documents.filter(({ data }) => SPEC_PATHS.has(valueAt(data, ["kind"])));
  const chosen = candidates.length > 1 ? candidates.filter((each) => nameOf(each) === owner) : candidates;
  if (chosen.length === 1) return chosen[0]!;
  if (candidates.length === 0) throw refuse(`has no document that is ${KINDS}`);
  throw refuse(
    `holds ${candidates.length} configs (${candidates.map((each) => JSON.stringify(nameOf(each))).join(", ")})`,
    `give only one, or name exactly one of them "${owner}"`,
  );
}
