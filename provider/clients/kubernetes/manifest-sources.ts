// Which bootstrap manifests a machine config asks for, beside those that a control plane has rendered.
import { type Config, findDocument, V1ALPHA1 } from "../../config/document";
import { yaml } from "../../config/yaml/library";
import { ConfigError } from "../../core/problem";
import { isList, isMapping, type Value, valueAt } from "../../core/value";
import type { Manifest } from "./objects";

/** One of Talos's Manifest resources. */
export interface RenderedManifest {
  /** A priority and a name, such as `10-kube-proxy` or `99-https://example.com/app.yaml`. */
  readonly id: string;
  readonly objects: readonly Manifest[];
}

/** A manifest that the config holds or points to. */
export interface DeclaredManifest {
  /** That of the Manifest resource which Talos makes of it. */
  readonly id: string;
  /** For messages. A URL is without its login and its query, which may be secret. */
  readonly label: string;
  /** Absent for a manifest that Talos downloads. */
  readonly text?: string;
}

/** The inline manifests and manifest URLs of a control plane's config. */
export function declaredManifests(config: Config): DeclaredManifest[] {
  const cluster = findDocument(config, V1ALPHA1)?.cluster;
  const documents = (kind: string) => config.filter((document) => document.kind === kind);
  const download = (priority: string, url: string, name = url) => ({
    id: `${priority}-${name}`,
    label: url.replace(/\/\/[^/]*@/, "//").replace(/\?.*/s, ""),
  });
  const urls = (priority: string, ...path: string[]) =>
    listAt(cluster, ...path).map((url) => download(priority, url as string));
  const inline = (item: Value, key: string) => ({
    id: `99-${textAt(item, "name")}`,
    label: `the inline manifest "${textAt(item, "name")}"`,
    text: textAt(item, key),
  });
  return [
    ...urls("05", "network", "cni", "urls"),
    ...urls("30", "externalCloudProvider", "manifests"),
    ...urls("99", "extraManifests"),
    ...documents("KubeExternalManifestConfig").map((it) => download("99", textAt(it, "url"), textAt(it, "name"))),
    ...listAt(cluster, "inlineManifests").map((item) => inline(item, "contents")),
    ...documents("KubeInlineManifestConfig").map((item) => inline(item, "manifest")),
  ];
}

/** The labels of what the node should have rendered and has not, as when a download failed or is still running. */
export function missingManifests(
  rendered: readonly RenderedManifest[],
  declared: readonly DeclaredManifest[],
): string[] {
  const missing = declared.filter(({ id }) => !rendered.some((manifest) => manifest.id === id));
  return [...(rendered.some(isTalosOwn) ? [] : ["Talos's own manifests"]), ...missing.map(({ label }) => label)];
}

/**
 * For a preview: what the node will render once it has the config that declares these. Talos's own manifests stay as
 * they are now, and a URL that the node has not downloaded yet stays missing.
 */
export function foreseeManifests(
  rendered: readonly RenderedManifest[],
  declared: readonly DeclaredManifest[],
): RenderedManifest[] {
  const foreseen = declared.flatMap(({ id, label, text }) =>
    text === undefined ? rendered.filter((manifest) => manifest.id === id) : { id, objects: objectsOf(text, label) },
  );
  return [...rendered.filter(isTalosOwn), ...foreseen];
}

const isTalosOwn = ({ id }: RenderedManifest) => !id.startsWith("99-") && !id.includes("://");

/** Kubernetes reads YAML 1.1, where `yes` is true and `0644` is octal, but leaves dates and `1:30` as text. */
function objectsOf(text: string, label: string): Manifest[] {
  const documents = yaml().parseAllDocuments(text, {
    version: "1.1",
    uniqueKeys: false,
    customTags: (tags) =>
      tags.filter((tag) => typeof tag === "string" || !(tag.format === "TIME" || tag.tag.endsWith(":timestamp"))),
  });
  // The parser's own message quotes the text, which may be a Secret's.
  const refuse = (message: string, line?: number) => new ConfigError([{ message, source: { name: label, line } }]);
  return [...documents].flatMap(({ errors: [error] }, index) => {
    if (error) throw refuse("is not valid YAML", error.linePos?.[0].line);
    const value = documents[index]!.toJS() as Value;
    const objects = isMapping(value) && isList(value.items) ? value.items : value === null ? [] : [value];
    const isWhole = (it: Value) => textAt(it, "apiVersion") && textAt(it, "kind") && textAt(it, "metadata", "name");
    if (!objects.every(isWhole)) throw refuse(`document ${index + 1} lacks apiVersion, kind or metadata.name`);
    return objects as unknown as Manifest[];
  });
}

function listAt(root: Value | undefined, ...path: string[]): readonly Value[] {
  const value = valueAt(root, path);
  return isList(value) ? value : [];
}

function textAt(root: Value, ...path: string[]): string {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : "";
}
