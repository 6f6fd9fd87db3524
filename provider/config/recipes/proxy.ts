import { findDocument, V1ALPHA1, type Config } from "../document";
import { isList, isMapping, valueAt, type Mapping, type Value } from "../../core/value";
import type { Path } from "../../core/problem";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { networkOf } from "./addresses";
import { defined, type RecipeFor } from "./recipe";
import { described, either, listOf, object, text, textThat } from "../../core/shape";

const DIRECT = ["localhost", "127.0.0.1", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", ".svc"];

const entriesShape = listOf(textThat((entry) => /^[^\s,]+$/.test(entry), "one host, domain or network"));

export const httpProxy: RecipeFor<"httpProxy"> = {
  shape: described(
    "Sends the machine's requests through a proxy, with a complete no_proxy. Default: none.",
    either(
      text,
      object({
        http: described("The proxy for http:// requests. Default: none.", text),
        https: described("The proxy for https:// requests. Default: none.", text),
        noProxy: described("More hosts, domains and networks to reach directly. Default: none.", entriesShape),
      }),
    ),
  ),
  expand(given, { report }) {
    const { http, https, noProxy = [] } = typeof given === "string" ? { http: given, https: given } : given;
    if (!http && !https) report([], "names no proxy", 'add "http", "https" or both');
    // The message leaves the URL out, since it may hold a password.
    if ([http, https].some((url) => url && !hasUnknown(url) && !isProxyUrl(url))) {
      report([], "has a proxy that is not a URL", "write it as http://proxy.example.com:3128");
    }
    return {
      settings: { machine: { env: defined({ http_proxy: http, https_proxy: https }) } },
      directly: noProxy,
    };
  },
};

function isProxyUrl(url: string): boolean {
  return /^(https?|socks5h?):\/\/[^/]/.test(url) && URL.canParse(url);
}

export const noProxy: RecipeFor<"noProxy"> = {
  shape: described(
    "Completes no_proxy with these entries and the cluster's own addresses. Default: none.",
    entriesShape,
  ),
  expand: (entries) => ({ directly: entries }),
};

/** The settings that make `no_proxy` cover what it covers already, `entries`, and the config's own addresses. */
export function completeNoProxy(config: Config, entries: readonly string[]): Mapping {
  const setting = (classic: Path, kind: string, path: Path) =>
    valueAt(findDocument(config, kind), path) ?? valueAt(findDocument(config, V1ALPHA1), classic);
  const network = (key: string) => setting(["cluster", "network", key], "KubeNetworkConfig", [key]);
  const variable = (name: string) => setting(["machine", "env", name], "EnvironmentConfig", ["variables", name]);
  const endpoint = setting(["cluster", "controlPlane", "endpoint"], "KubeClusterConfig", ["endpoint"]);

  const all = [
    ...texts([variable("no_proxy"), variable("NO_PROXY")]).flatMap((list) => list.split(/[\s,]+/)),
    ...DIRECT,
    `.${texts(network("dnsDomain"))[0] ?? "cluster.local"}`,
    ...texts(network("podSubnets") ?? "10.244.0.0/16"),
    ...texts(network("serviceSubnets") ?? "10.96.0.0/12"),
    ...texts(endpoint).map((url) => (URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, "") : url)),
    ...texts(config.map(linkAddresses)).map(networkOf),
    ...entries,
  ];
  const value = hasUnknown(all) ? UNKNOWN : [...new Set(all)].filter(Boolean).join(",");
  // Go reads the upper-case name first.
  return { machine: { env: defined({ no_proxy: value, NO_PROXY: variable("NO_PROXY") && value }) } };
}

function texts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(texts);
  return typeof value === "string" ? [value] : [];
}

function linkAddresses(link: Value | undefined): unknown {
  if (isList(link)) return link.map(linkAddresses);
  if (!isMapping(link)) return link;
  if (link.kind === "Layer2VIPConfig" || link.kind === "HCloudVIPConfig") return link.name;
  const nested = [valueAt(link, ["machine", "network", "interfaces"]), link.vlans, link.addresses];
  return [link.address, link.cidr, valueAt(link, ["vip", "ip"]), nested.map(linkAddresses)];
}
