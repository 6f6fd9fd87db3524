import { fromBase64, toBase64 } from "../../base64";
import type { Config, Document } from "../../document";
import type { Mapping, Value } from "../../../core/value";
import { dotted, type Section } from "../section";
import { compact, isSet, mapList, mapOf, mapsOf, pick, textOf } from "../values";
import { classicPair, pemPair } from "./certificates";

const byName = (documents: Config, convert: (document: Document) => Value): Mapping =>
  Object.fromEntries(documents.map((document) => [textOf(document.name), convert(document)]));

export const registryMirrors: Section = {
  name: "machine.registries.mirrors",
  since: 12,
  fields: { mirrors: dotted("machine.registries.mirrors") },
  kinds: ["RegistryMirrorConfig"],
  lift: (machine) => ({
    mirrors: byName(machine.documents("RegistryMirrorConfig"), ({ endpoints, skipFallback }) => {
      const overrides = new Set(mapsOf(endpoints).map((endpoint) => endpoint.overridePath));
      return compact({
        endpoints: mapsOf(endpoints).map((endpoint) => endpoint.url ?? ""),
        overridePath: overrides.size === 1 ? [...overrides][0] : undefined,
        skipFallback,
      });
    }),
  }),
  lower({ mirrors }, out) {
    for (const [name, mirror] of Object.entries(mapOf(mirrors))) {
      const { endpoints, overridePath, skipFallback, ...others } = mapOf(mirror);
      out.keepIfSet(["mirrors", name], others);
      if (!isSet(endpoints)) out.keepIfSet(["mirrors", name], { overridePath });
      const urls = mapList(endpoints, (url) => compact({ url, overridePath }));
      out.emit("RegistryMirrorConfig", { name, endpoints: urls, skipFallback });
    }
  },
};

export const registryAccess: Section = {
  name: "machine.registries.config",
  since: 12,
  fields: { hosts: dotted("machine.registries.config") },
  kinds: ["RegistryAuthConfig", "RegistryTLSConfig"],
  lift(machine) {
    const hosts = new Map<string, Mapping>();
    for (const document of machine.documents("RegistryAuthConfig")) {
      hosts.set(textOf(document.name), { auth: pick(document, ["username", "password", "auth", "identityToken"]) });
    }
    for (const { name, clientIdentity, ca, insecureSkipVerify } of machine.documents("RegistryTLSConfig")) {
      const tls = compact({
        clientIdentity: classicPair(clientIdentity),
        ca: toBase64(textOf(ca)),
        insecureSkipVerify,
      });
      hosts.set(textOf(name), { tls, ...hosts.get(textOf(name)) });
    }
    return { hosts: Object.fromEntries(hosts) };
  },
  lower({ hosts }, out) {
    for (const [name, host] of Object.entries(mapOf(hosts))) {
      const { auth, tls, ...others } = mapOf(host);
      out.keepIfSet(["hosts", name], others);
      if (isSet(auth)) out.emit("RegistryAuthConfig", { name, ...mapOf(auth) });
      if (!isSet(tls)) continue;
      const { clientIdentity, ca, ...flags } = mapOf(tls);
      out.emit("RegistryTLSConfig", {
        name,
        clientIdentity: pemPair(clientIdentity),
        ca: fromBase64(textOf(ca)),
        ...flags,
      });
    }
  },
};
