import { createHash } from "node:crypto";
import type { Document } from "../../document";
import { equalValues } from "../../../core/value";
import { isUnknown } from "../../../core/unknown";
import { dotted, type Section } from "../section";
import { compact, isSet, listOf, mapOf, mapsOf, textOf } from "../values";

/** What Talos calls the manifest of a custom CNI. More of them are numbered. */
export const CNI_MANIFEST = "custom-cni";

export const isCniManifest = ({ name }: Document) => textOf(name).replace(/-\d+$/, "") === CNI_MANIFEST;

/** A valid document name made of `text`, or `fallback`. */
function slug(text: string, fallback: string): string {
  const words = isUnknown(text) ? null : text.toLowerCase().match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 200).replace(/-$/, "") ?? fallback;
}

/** The same in every patch, and apart for different files. It takes nothing from a URL's login or query. */
function manifestName(url: string): string {
  const parsed = isUnknown(url) || !URL.canParse(url) ? undefined : new URL(url);
  if (!parsed) return "manifest";
  const file = parsed.pathname.slice(parsed.pathname.lastIndexOf("/") + 1).replace(/\.\w+$/, "");
  const hash = createHash("sha256").update(`${parsed.host}${parsed.pathname}`).digest("hex");
  return `${slug(file, "manifest")}-${hash.slice(0, 6)}`;
}

const EXTERNAL = "KubeExternalManifestConfig";

export const externalManifests: Section = {
  name: "cluster.extraManifests",
  since: 14,
  fields: { urls: dotted("cluster.extraManifests"), headers: dotted("cluster.extraManifestHeaders") },
  uses: { cniUrls: dotted("cluster.network.cni.urls") },
  kinds: [EXTERNAL],
  controlPlaneOnly: true,
  lift(machine) {
    // v1alpha1 sends the same headers to every URL, so a document with headers of its own cannot join the list.
    const plain = machine.documents(EXTERNAL).filter((document) => !isCniManifest(document) && !document.headers);
    return { urls: plain.map(({ url }) => textOf(url)) };
  },
  lower({ urls, headers, cniUrls }, out, machine) {
    for (const url of new Set(listOf(urls))) {
      const existing = machine.documents(EXTERNAL).find((document) => document.url === url && !isCniManifest(document));
      out.emit(EXTERNAL, { name: existing?.name ?? out.freeName(EXTERNAL, manifestName(textOf(url))), headers, url });
    }
    // A custom CNI gets the headers too, and it may have to stay in v1alpha1.
    if (!isSet(urls) || isSet(cniUrls)) out.rest = { headers };
  },
};

export const inlineManifests: Section = {
  name: "cluster.inlineManifests",
  since: 14,
  fields: { manifests: dotted("cluster.inlineManifests") },
  kinds: ["KubeInlineManifestConfig"],
  controlPlaneOnly: true,
  lift: (machine) => ({
    manifests: machine
      .documents("KubeInlineManifestConfig")
      .map(({ name, manifest }) => compact({ name, contents: manifest })),
  }),
  lower({ manifests }, out) {
    for (const { name, contents, ...others } of mapsOf(manifests)) {
      out.emit("KubeInlineManifestConfig", { name, manifest: contents, ...others });
    }
  },
};

export const staticPods: Section = {
  name: "machine.pods",
  since: 14,
  fields: { pods: dotted("machine.pods") },
  kinds: ["KubeStaticPodConfig"],
  lift: (machine) => ({ pods: machine.documents("KubeStaticPodConfig").map(({ pod }) => pod ?? {}) }),
  lower({ pods }, out, machine) {
    const kind = "KubeStaticPodConfig";
    for (const pod of mapsOf(pods)) {
      const existing = machine.documents(kind).find((document) => equalValues(document.pod, pod));
      const name = textOf(existing?.name) || slug(textOf(mapOf(pod.metadata).name), "pod");
      out.emit(kind, { name: out.freeName(kind, name), pod });
    }
  },
};
