import type * as Toml from "smol-toml";
import { memoize } from "../../../core/memoize";
import { onFirstUse } from "../../../core/on-first-use";
import { ConfigError } from "../../../core/problem";
import { yaml } from "../../yaml/library";
import { parseSyntax } from "../../yaml/syntax";
import type { Context } from "../context";
import type { Field } from "../field";

const toml = onFirstUse<typeof Toml>("smol-toml");

const CRI_PART = /^\/etc\/cri\/conf\.d\/[^/]+\.part$/;

/** A longer document is a generated one, such as a CRD, and parsing it for each node would slow the preview. */
const MAX_DOCUMENT = 64 * 1024;

const NO_API_VERSION = "an object has no apiVersion";
const NO_NAME = "an object has no metadata.name";
/** Talos reads such an object, and only the API server refuses it. */
const INCOMPLETE = [NO_API_VERSION, NO_NAME];

/** `line` counts from 1. A fault never quotes the text, which may be secret. */
interface Fault {
  readonly line: number;
  readonly message: string;
  readonly fix: string;
}

/** Text in the config that Talos parses only once it has accepted it. */
export function checkEmbeddedText(context: Context): void {
  const files = context.v1alpha1.get("machine", "files").items;
  const parts = files.filter((file) => CRI_PART.test(file.get("path").text ?? ""));
  for (const content of [...parts, ...context.all("CRICustomizationConfig")].map((part) => part.get("content"))) {
    const line = content.text && badTomlLine(content.text);
    if (!line) continue;
    content.error(
      `the content is not valid TOML at its line ${line}, so Talos cannot configure containerd and the boot fails`,
      "quote text, write true and false in lower case, and define each table and key once",
    );
  }

  if (!context.isControlPlane) return;
  for (const manifest of context.v1alpha1.get("cluster", "inlineManifests").items)
    checkManifest(manifest.get("contents"));
  for (const manifest of context.all("KubeInlineManifestConfig")) checkManifest(manifest.get("manifest"));
}

const badTomlLine = memoize((text): number | undefined => {
  try {
    toml().parse(text, { integersAsBigInt: true });
    return undefined;
  } catch (error) {
    if (error instanceof toml().TomlError) return error.line;
    throw error;
  }
});

function checkManifest(contents: Field): void {
  let linesBefore = 0;
  // Kubernetes cuts the text into documents before it parses any.
  for (const document of contents.text?.split(/^---[ \t]*(?:#.*)?$/m) ?? []) {
    const fault = document.length > MAX_DOCUMENT ? undefined : faultOfDocument(document);
    if (fault) {
      const place = `at line ${linesBefore + fault.line} of its ${contents.key}`;
      const [severity, verb] = INCOMPLETE.includes(fault.message)
        ? (["advise", "apply"] as const)
        : (["error", "read"] as const);
      contents[severity](`Talos cannot ${verb} the manifest: ${place}, ${fault.message}`, fault.fix);
      if (severity === "error") return;
    }
    linesBefore += document.split("\n").length - 1;
  }
}

const faultOfDocument = memoize((text): Fault | undefined => {
  try {
    const { documents, sourceAt } = parseSyntax(text, "manifest");
    const root = documents[0]?.contents;
    const isEmpty = !root || (yaml().isScalar(root) && /^(|~|null)$/i.test(String(root.value)));
    const message = isEmpty ? undefined : faultOfObject(root);
    if (!root || !message) return undefined;
    const fix = "give each object an apiVersion, a kind and a metadata.name, and put --- between objects";
    return { line: sourceAt(root.range[0]).line ?? 1, message, fix };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // The other problems are limits of our parser, which Kubernetes does not share.
    const problem = error.problems.find(({ message }) => message.startsWith("invalid YAML"));
    return (
      problem && { line: problem.source?.line ?? 1, message: problem.message, fix: problem.fix ?? "mend the YAML" }
    );
  }
});

function faultOfObject(node: unknown): string | undefined {
  const { isAlias, isMap, isSeq } = yaml();
  if (isAlias(node)) return undefined;
  if (!isMap(node)) return "a document is not a Kubernetes object";
  if (node.items.length === 0 || node.has("<<")) return undefined;
  if (!node.get("kind")) return "an object has no kind";
  const items = node.get("items");
  // The items of a typed list, such as a RoleList, may leave their kind out.
  if (isSeq(items)) return node.get("kind") === "List" ? items.items.map(faultOfObject).find(Boolean) : undefined;
  if (!node.get("apiVersion")) return NO_API_VERSION;
  const metadata = node.get("metadata");
  const isNamed = isAlias(metadata) || (isMap(metadata) && (metadata.has("<<") || metadata.get("name")));
  return isNamed || String(node.get("kind")).endsWith("List") ? undefined : NO_NAME;
}
