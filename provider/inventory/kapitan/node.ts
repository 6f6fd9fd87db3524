import { V1ALPHA1, type Document } from "../../config/document";
import { isList, valueAt, type Mapping, type Value } from "../../core/value";
import { componentImages } from "../../config/generate/kubernetes-defaults";
import { stockInstaller } from "../../config/generate/settings";
import { typeAt } from "../../config/model";
import { parseBase64 } from "../../config/model/formats";
import type { MachineType } from "../../config/options";
import { applyPatches, History, ParsedPatch, type NamedPatch } from "../../config/patch";
import { ConfigError, formatPath, Problem, type Path, type ProblemFields } from "../../core/problem";
import { defined } from "../../config/recipes/recipe";
import type { SecretsBundle } from "../../config/secrets";
import { translateConfig } from "../../config/translate";
import { originOf as sourceOfTranslated } from "../../config/translate/origin";
import { withoutValue } from "../../config/translate/paths";
import { sectionsOf } from "../../config/translate/sections";
import { isUnknown } from "../../core/unknown";
import { validate } from "../../config/validate";
import { nodeFromObject } from "../../config/yaml";
import type { Findings } from "../findings";
import type { RenderedNode } from "../fleet";
import { hideVerbatim, mapText } from "../references";
import { find, merge, originOf, toTree, toValue, valueIn, type Tree } from "../tree";
import { forWorker } from "../workers";

/** The releases that Kapitan's generator is built for. */
export const TALOS = { major: 1, minor: 14, patch: 3 };
export const KUBERNETES = "1.37.1";

const COMPONENTS = [
  "machine.kubelet",
  "cluster.apiServer",
  "cluster.controllerManager",
  "cluster.scheduler",
  "cluster.proxy",
].map((path) => path.split("."));

export interface KapitanNode {
  readonly type: MachineType;
  readonly settings: Tree;
  /** Whole documents to add. */
  readonly documents: readonly NamedPatch[];
  readonly at: Path;
  readonly findings: Findings;
}

/**
 * As in Kapitan, nothing is generated: the config holds what the inventory gives. That may be too little to boot, and
 * Kapitan does not mind, so what validation finds is a warning.
 */
export function renderKapitanNode(node: KapitanNode, secrets?: SecretsBundle): RenderedNode {
  const warnings: ProblemFields[] = [];
  const kubernetesVersion = imageTag(node);
  const settings = completed(node, secrets, kubernetesVersion, warnings);
  const locate = (path: Path) => node.findings.sourceOf(originOf(settings, path));
  const document = mapText(toValue(settings) as Mapping, (text, path) => {
    if (typeAt(V1ALPHA1, path)?.kind !== "base64" || isUnknown(text) || parseBase64(text)) return text;
    warnings.push({ source: locate(path), path: formatPath(path), message: "is not base64, and is copied as it is" });
    return hideVerbatim(text);
  });

  const target = { osVersion: TALOS };
  const classic = applyPatches([], [new ParsedPatch([nodeFromObject(document, locate, [])])], target);
  const translated = translateConfig(classic.config, {
    ...target,
    contract: TALOS,
    kubernetesVersion: kubernetesVersion ?? KUBERNETES,
  });
  const start = translated.config.map(withoutBlanks);
  const added = applyPatches(start, node.documents, target);
  const verdict = validate(added.config, target);
  const all = [warnings, translated.warnings, added.warnings, verdict.errors, verdict.warnings].flat();

  // Nothing was generated, so every value is the inventory's, also in a document that it has been moved to.
  const source = { name: node.findings.origin?.position(node.at).name ?? "the inventory" };
  const sections = sectionsOf(TALOS, node.type !== "worker");
  const written = {
    before: [],
    after: start,
    source,
    locate: (id: string, path: Path) =>
      id === V1ALPHA1
        ? locate(path)
        : sourceOfTranslated(classic.history.changes[0]!, sections, { before: [], after: start }, id, path),
  };
  const history = new History(added.config, [written, ...added.history.changes]);
  return { config: added.config, history, warnings: all.map((warning) => new Problem(warning)) };
}

/** Talos writes these fields even when they are empty. The generator writes only what it is given. */
function withoutBlanks(document: Document): Document {
  const isBlank = (value: Value | undefined) => value === "" || (isList(value) && value.length === 0);
  return [
    ["machine", "token"],
    ["machine", "certSANs"],
    ["machine", "ca", "key"],
  ]
    .filter((path) => isBlank(valueAt(document, path)))
    .reduce((rest, path) => withoutValue(rest, path), document);
}

/** The settings with the generator's defaults, and for a worker without the keys. */
function completed(
  node: KapitanNode,
  secrets: SecretsBundle | undefined,
  kubernetesVersion: string | undefined,
  warnings: ProblemFields[],
): Tree {
  const { type, settings, at } = node;
  const hasDisk = ["disk", "diskSelector"].some((key) => find(settings, ["machine", "install", key]));
  if (!hasDisk)
    warnings.push({
      path: "machine.install.disk",
      message: "is not set, so Talos installs to /dev/sda",
      fix: "set it",
    });
  const hasSecrets = find(settings, ["machine", "ca"]) !== undefined;
  if (secrets && hasSecrets)
    warnings.push({ message: "the secrets bundle is not used where the inventory sets machine.ca" });

  const image = stockInstaller(TALOS);
  const install = defined({ disk: hasDisk ? undefined : "/dev/sda", image, wipe: false });
  const layers: Mapping[] = [
    { version: V1ALPHA1, debug: false, machine: { type, install } },
    secrets && !hasSecrets ? fieldsOf(secrets) : {},
    // Unlike Talos, the generator takes the Kubernetes registry to be off unless it is turned on.
    find(settings, ["cluster", "discovery"])
      ? { cluster: { discovery: { registries: { kubernetes: { disabled: true } } } } }
      : {},
    // A component that is left out would run Talos's default version beside the pinned ones.
    kubernetesVersion ? pinnedImages(kubernetesVersion) : {},
  ];
  const defaults = layers.reduce((merged, layer) => merge(merged, toTree(layer, at, "derived")), toTree({}, at));
  const result = merge(defaults, settings);
  return type === "worker" ? forWorker(result, TALOS) : result;
}

function pinnedImages(kubernetesVersion: string): Mapping {
  const { kubelet, ...others } = componentImages({ kubernetesVersion });
  const cluster = Object.fromEntries(Object.entries(others).map(([name, image]) => [name, { image }]));
  return { machine: { kubelet: { image: kubelet } }, cluster };
}

/** The Kubernetes version that the components' images pin, if any does. */
function imageTag({ settings, findings }: KapitanNode): string | undefined {
  const images = COMPONENTS.flatMap((path) => {
    const image = valueIn(settings, [...path, "image"]);
    const tag = typeof image === "string" ? /:v(\d+\.\d+\.\d+)[^:/@]*(?:@|$)/.exec(image)?.[1] : undefined;
    return tag ? [{ path: [...path, "image"], tag }] : [];
  });
  const [first] = images;
  const odd = images.find(({ tag }) => tag !== first?.tag);
  if (!first || !odd) return first?.tag;
  const message = `is Kubernetes ${odd.tag}, but ${formatPath(first.path)} is ${first.tag}`;
  const source = findings.sourceOf(originOf(settings, odd.path));
  throw new ConfigError([{ source, path: formatPath(odd.path), message, fix: "give the images one version" }]);
}

function fieldsOf({ certs, cluster, secrets, trustdinfo }: SecretsBundle): Mapping {
  if (secrets.etcdencryptionconfig) {
    const message = "has an encryption config of its own, which Kapitan's generator cannot write";
    const fix = "move it into a KubeEtcdEncryptionConfig among the node's documents";
    throw new ConfigError([{ path: "secrets.etcdencryptionconfig", message, fix }]);
  }
  return {
    machine: defined({ token: trustdinfo.token, ca: certs.os }),
    cluster: defined({
      ...cluster,
      token: secrets.bootstraptoken,
      aescbcEncryptionSecret: secrets.aescbcencryptionsecret,
      secretboxEncryptionSecret: secrets.secretboxencryptionsecret,
      ca: certs.k8s,
      aggregatorCA: certs.k8saggregator,
      serviceAccount: certs.k8sserviceaccount,
      etcd: { ca: certs.etcd },
    }),
  };
}
