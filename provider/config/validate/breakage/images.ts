import { memoize } from "../../../core/memoize";
import { atLeast, tryParseVersion } from "../../../core/version";
import { parseUrl } from "../../model/formats";
import type { Context } from "../context";
import type { Field } from "../field";
import type { Effective } from "./effective";

// The grammar of github.com/distribution/reference.
const LABEL = "[a-zA-Z\\d](?:[a-zA-Z\\d-]*[a-zA-Z\\d])?";
const REGISTRY = `(?:${LABEL}(?:\\.${LABEL})*|\\[[\\da-fA-F:]+\\])(?::\\d+)?`;
const PART = "[a-z\\d]+(?:(?:[._]|__|-+)[a-z\\d]+)*";
const DIGEST = "sha256:[\\da-f]{64}|sha384:[\\da-f]{96}|sha512:[\\da-f]{128}";
const REFERENCE = new RegExp(`^((?:${REGISTRY}/)?${PART}(?:/${PART})*)(?::(\\w[\\w.-]{0,127}))?(?:@(${DIGEST}))?$`);
const MAX_REFERENCE = 600;

const parseReference = memoize((text) => {
  const [, name, tag, digest] = (text.length <= MAX_REFERENCE && REFERENCE.exec(text)) || [];
  return name ? { name, tag, digest } : undefined;
});

/** The minor releases of Talos, both ends included, that each source of installers has. */
const INSTALLERS = [
  { name: /^ghcr\.io\/siderolabs\/installer$/, first: 0, last: 13 },
  { name: /^ghcr\.io\/talos-systems\/installer$/, first: 0, last: -1 },
  { name: /^factory\.talos\.dev\/[\w-]*installer[\w-]*\/[\da-f]{64}$/, first: 2, last: Infinity },
];
const FACTORY_FIX = "use one from the Image Factory, as factory.talos.dev/metal-installer/SCHEMATIC:VERSION";

interface Mirror {
  readonly registry: string | undefined;
  readonly endpoints: readonly Field[];
  readonly skipFallback: Field;
}

/** Images that cannot be pulled. No message quotes a reference or a URL, which may hold a password. */
export function checkImages({ context, programs }: Effective): void {
  const [machine, cluster] = [context.v1alpha1.get("machine"), context.v1alpha1.get("cluster")];
  const installers = [
    machine.get("install"),
    ...context.all("UnattendedInstallConfig").map((it) => it.get("installer")),
  ];
  const coreDns = context.isControlPlane ? [context.first("KubeCoreDNSConfig") ?? cluster.get("coreDNS")] : [];
  const sections = Object.values(programs).map((program) => program.section);
  for (const section of [...installers, ...machine.get("install", "extensions").items, ...sections, ...coreDns]) {
    const image = section.get("image");
    if (!image.text || parseReference(image.text)) continue;
    const fix = "write it as REGISTRY/name:tag, with a name in lower case, one tag, and no scheme";
    image.error("the image reference is malformed, so the image is never pulled", fix);
  }

  const mirrors = mirrorsOf(context);
  for (const installer of installers) checkInstaller(installer.get("image"), mirrors, context);
  for (const mirror of mirrors) checkMirror(mirror, context);
}

function mirrorsOf(context: Context): Mirror[] {
  const classic = context.v1alpha1.get("machine", "registries", "mirrors").entries.map((mirror) => ({
    registry: String(mirror.key),
    endpoints: mirror.get("endpoints").items,
    skipFallback: mirror.get("skipFallback"),
  }));
  const documents = context.all("RegistryMirrorConfig").map((mirror) => ({
    registry: mirror.get("name").text,
    endpoints: mirror.get("endpoints").items.map((endpoint) => endpoint.get("url")),
    skipFallback: mirror.get("skipFallback"),
  }));
  return [...classic, ...documents];
}

function checkInstaller(image: Field, mirrors: readonly Mirror[], context: Context): void {
  const { name = "", tag = "", digest } = (image.text && parseReference(image.text)) || {};
  const source = INSTALLERS.find((each) => each.name.test(name));
  const version = tryParseVersion(tag);
  let fault: string | undefined;
  if (!source && name.startsWith("factory.talos.dev/"))
    fault = "the installer image has no schematic id of 64 hex digits";
  else if (!source || !version || version.major < 1 || digest) return;
  else if (!atLeast(version, source.first) || atLeast(version, source.last + 1)) {
    fault = `this installer image is not published for Talos ${tag}`;
  } else if (name.startsWith("ghcr.io/") && (!tag.startsWith("v") || version.patch === undefined)) {
    return image.advise("no installer image has a tag of this form", "give the whole version, as in v1.13.9");
  }
  if (!fault || context.mode === "container") return;

  const isMirrored = mirrors.some(({ registry }) => [undefined, "*", name.split("/")[0]].includes(registry));
  if (!context.isComplete || context.v1alpha1.get("machine", "registries", "mirrors").unknown) return;
  if (isMirrored || version?.prerelease) image.advise(`${fault}, unless your mirror has it`, FACTORY_FIX);
  else image.error(`${fault}, so it cannot be pulled`, FACTORY_FIX);
}

function checkMirror({ registry, endpoints, skipFallback }: Mirror, context: Context): void {
  const urlOf = ({ text }: Field) => parseUrl(text ?? "https://unknown");
  const isUsable = (endpoint: Field) => /^https?$/.test(urlOf(endpoint)?.scheme ?? "") && urlOf(endpoint)?.host !== "";
  for (const endpoint of endpoints) {
    const url = urlOf(endpoint);
    // Talos's own validation refuses the same in a document.
    if (!isUsable(endpoint) && endpoint.key !== "url") {
      const isFatal = !url || (skipFallback.filled && !endpoints.some(isUsable));
      const effect = isFatal ? `Talos can pull no image from ${registry}` : "this mirror is never used";
      const message = `one of the endpoints is not an HTTP or HTTPS URL, so ${effect}`;
      endpoint[isFatal ? "error" : "advise"](message, "start it with https:// or http://");
    }
    if (url?.scheme !== "http") continue;
    const tls =
      context.all("RegistryTLSConfig").find((document) => document.get("name").is(url.host)) ??
      context.v1alpha1.get("machine", "registries", "config", url.host, "tls");
    if (!tls.present) continue;
    tls.error(
      `${url.host} has TLS settings and is a plain HTTP mirror, so every pull that Talos makes from ${registry} fails`,
      "remove the TLS settings, or reach the mirror by https://",
      endpoint,
    );
  }
}
