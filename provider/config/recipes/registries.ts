import { toBase64 } from "../base64";
import { isMapping, setOwn, type Value } from "../../core/value";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { releaseOf } from "../release";
import { httpUrlShape } from "./addresses";
import type { RegistryMirrorOptions } from "./options";
import { defined, toList, type RecipeContext, type RecipeFor } from "./recipe";
import { described, either, flag, listOf, mapOf, object, text } from "../../core/shape";

const mirrorShape = object(
  {
    endpoints: described("The mirrors' URLs, in the order in which they are tried.", listOf(httpUrlShape)),
    username: described("The login at each of the mirrors. Default: none.", text),
    password: described("The login's password. Default: none.", text),
    ca: described("PEM certificates to trust for the mirrors. Default: the system's roots.", text),
    insecureSkipVerify: described("Does not check the mirrors' certificates. Default: false.", flag),
    overridePath: described("Takes each URL's path as it is, without adding /v2. Default: false.", flag),
    skipFallback: described("Never falls back to the registry itself. Default: false.", flag),
  },
  "endpoints",
);

export const registryMirrors: RecipeFor<"registryMirrors"> = {
  shape: described(
    "Mirrors, with their logins, by the registry that they stand for. Default: none.",
    mapOf(either(httpUrlShape, listOf(httpUrlShape), mirrorShape)),
  ),
  expand(options, context) {
    const mirrors: Record<string, Value> = {};
    const hosts: Record<string, Value> = {};
    for (const [registry, given] of Object.entries(options)) {
      const mirror = (isMapping(given) ? given : { endpoints: toList(given as string) }) as RegistryMirrorOptions;
      const { endpoints, overridePath, skipFallback } = mirror;
      if (endpoints.length === 0) context.report([registry], "has no mirror");
      setOwn(mirrors, registry, defined({ endpoints, overridePath, skipFallback }));
      const access = accessTo(mirror, registry, context);
      // Talos looks a login up by the host that it dials, which is the mirror's and not the registry's.
      if (Object.keys(access).length > 0) for (const url of toList(endpoints)) setOwn(hosts, hostOf(url), access);
    }
    const config = Object.keys(hosts).length > 0 ? hosts : undefined;
    return { settings: { machine: { registries: defined({ mirrors, config }) } } };
  },
};

function accessTo(mirror: RegistryMirrorOptions, registry: string, context: RecipeContext) {
  const { username, password, ca, insecureSkipVerify } = mirror;
  if (!username !== !password) context.report([registry], 'needs both "username" and "password", or neither');
  if (ca !== undefined && !isPem(ca)) context.report([registry, "ca"], NOT_PEM);
  return defined({
    auth: username ? defined({ username, password }) : undefined,
    tls: ca || insecureSkipVerify ? defined({ ca: ca && toBase64(ca), insecureSkipVerify }) : undefined,
  });
}

/** The port stays as it was written, even the scheme's default one. */
function hostOf(url: string): string {
  return isUnknown(url) ? UNKNOWN : url.replace(/^https?:\/\/(?:[^/@]*@)?([^/?#]+).*$/, "$1");
}

const NOT_PEM = "holds no PEM certificate: it must have a BEGIN CERTIFICATE line";

function isPem(certificates: string): boolean {
  return isUnknown(certificates) || certificates.includes("-----BEGIN CERTIFICATE-----");
}

export const trustedRoots: RecipeFor<"trustedRoots"> = {
  shape: described(
    "More certificate authorities to trust, as PEM, by a name of your choice. Default: none.",
    mapOf(text),
  ),
  expand(options, { osVersion, report }) {
    const roots = Object.entries(options);
    for (const [name, certificates] of roots) if (!isPem(certificates)) report([name], NOT_PEM);
    const patches = roots.map(([name, certificates]): Record<string, Value> => {
      if (releaseOf(osVersion).trustedRootsDocument)
        return { apiVersion: "v1alpha1", kind: "TrustedRootsConfig", name, certificates };
      const file = { op: "append", path: "/etc/ssl/certs/ca-certificates", permissions: 0o644, content: certificates };
      return { machine: { files: [file] } };
    });
    return { patches };
  },
};
