import { decoderOf, hasStrayColons, STRAY_COLONS } from "../../yaml/decoder";
import type { Context } from "../context";
import { excludeEachOther, type Field, forEachRepeat } from "../field";
import { AUTHORIZER_TYPES, checkResources, CONTROL_PLANES_ONLY, requireIdentity } from "../components";
import { checkEndpoint, checkSubnetFilters, isCidr, parseRequestUri } from "../syntax";

const DNS_NAME = /^\w[\w-]{0,62}(?:\.\w[\w-]{0,62})*[._]?$/;
const MANIFEST_URL = "https://example.com/manifest.yaml";

export function checkCluster(cluster: Field, context: Context): void {
  const controlPlane = cluster.get("controlPlane");
  if (controlPlane.present || !context.release.kubernetesDocuments)
    checkEndpoint(controlPlane.get("endpoint"), "https://192.0.2.1:6443");
  cluster
    .get("network", "dnsDomain")
    .expect(isDnsDomain, "a valid DNS name", "use labels of letters, digits and hyphens, as in cluster.local");

  const key = cluster.get("ca", "key");
  if (context.isWorker && key.filled && context.release.refusesWorkerCaKeys) {
    key.error("a worker must not hold the key of the Kubernetes CA", "remove the key, and keep only crt");
  }
  if (context.isControlPlane) checkCni(cluster.get("network", "cni"));
  checkEtcd(cluster.get("etcd"), context);
  checkCloudProvider(cluster.get("externalCloudProvider"));
  checkInlineManifests(cluster.get("inlineManifests"));
  checkDiscoveryService(cluster, context);
  if (!decoderOf(context.os).allowsStrayColons) checkColons(cluster);
  checkAuthorization(cluster.get("apiServer"));
  for (const name of ["apiServer", "controllerManager", "scheduler"]) checkResources(cluster.get(name, "resources"));
}

/** These URLs are strings to the decoder, and Talos parses them as it validates. */
function checkColons(cluster: Field): void {
  const lists = [cluster.get("network", "cni", "urls"), cluster.get("externalCloudProvider", "manifests")];
  const service = cluster.get("discovery", "enabled").filled ? [cluster.get("discovery", "registries", "service")] : [];
  const endpoints = service.filter((each) => each.get("disabled").empty).map((each) => each.get("endpoint"));
  for (const url of [...lists.flatMap(({ items }) => items), ...endpoints]) {
    if (url.text && hasStrayColons(url.text)) url.error(STRAY_COLONS.message, STRAY_COLONS.fix);
  }
}

function isDnsDomain(name: string): boolean {
  return name === "" || (name.replaceAll(".", "").length <= 255 && DNS_NAME.test(name));
}

function checkCni(cni: Field): void {
  if (cni.absent) return;
  const [name, urls] = [cni.get("name"), cni.get("urls")];
  name.expectOneOf(["flannel", "custom", "none"]);
  if (name.is("flannel", "none") && urls.filled) {
    urls.error(`the CNI ${name.quoted} takes no urls`, "set name: custom, or remove urls", name);
  }
  if (name.is("custom")) {
    if (urls.empty) urls.warn("a custom CNI has no urls", "list its manifests in urls, or set name: none");
    for (const url of urls.items) checkEndpoint(url, MANIFEST_URL);
  }
  for (const setting of name.is("custom", "none") ? cni.get("flannel").entries : []) {
    if (setting.filled) setting.error(`is for Flannel, but the CNI is ${name.quoted}`, "remove cni.flannel", name);
  }
}

function checkEtcd(etcd: Field, context: Context): void {
  if (!etcd.present) return;
  if (context.isWorker && context.release.etcdOnlyOnControlPlanes) {
    etcd.error("etcd settings are allowed only on control plane machines", CONTROL_PLANES_ONLY);
    return;
  }
  const [ca, subnet, advertised] = [etcd.get("ca"), etcd.get("subnet"), etcd.get("advertisedSubnets")];
  if (!context.release.etcdSubnetLists) {
    if (subnet.filled) subnet.expect(isCidr, "a subnet", "write it as in 192.0.2.0/24");
    return;
  }
  if (ca.absent && (context.isControlPlane || !context.release.etcdOnlyOnControlPlanes))
    ca.error("etcd needs its CA", "keep the generated cluster.etcd.ca");
  excludeEachOther(subnet, advertised);
  checkSubnetFilters([...(subnet.filled ? [subnet] : []), ...advertised.items, ...etcd.get("listenSubnets").items]);
}

function checkCloudProvider(provider: Field): void {
  const [enabled, manifests] = [provider.get("enabled"), provider.get("manifests")];
  if (enabled.empty && manifests.filled) {
    const fix = "set externalCloudProvider.enabled: true, or remove manifests";
    manifests.error("the external cloud provider has manifests, but is not enabled", fix, enabled);
  }
  for (const url of manifests.items) checkEndpoint(url, MANIFEST_URL);
}

function checkInlineManifests(manifests: Field): void {
  const names = manifests.items.map((manifest) => manifest.get("name"));
  for (const name of names) {
    if (name.text?.trim() === "") name.error("an inline manifest needs a name", "give it one that no other has");
  }
  forEachRepeat(names, (repeat, first) => {
    const fix = "rename or remove one: a patch appends to inlineManifests, and does not replace by name";
    repeat.error(`two inline manifests are named ${repeat.quoted}`, fix, first);
  });
}

function checkDiscoveryService(cluster: Field, context: Context): void {
  const service = cluster.get("discovery", "registries", "service");
  if (!cluster.get("discovery", "enabled").filled || !service.get("disabled").empty) return;
  requireIdentity("the discovery service", cluster.get("id"), cluster.get("secret"));

  const isEndpoint = (text: string) => {
    const url = parseRequestUri(text);
    return url && ["", "/"].includes(url.path) && (context.release.plainHttpDiscovery || url.scheme === "https");
  };
  const endpoint = service.get("endpoint");
  if (endpoint.filled) endpoint.expect(isEndpoint, "a service URL without a path", "write it as https://HOST[:PORT]/");
}

function checkAuthorization(apiServer: Field): void {
  const authorizers = apiServer.get("authorizationConfig");
  for (const authorizer of authorizers.sections()) {
    authorizer.get("name").require("a name for this authorizer");
    authorizer.get("type").expectOneOf(AUTHORIZER_TYPES);
  }
  for (const flag of authorizers.present ? apiServer.get("extraArgs").entries : []) {
    if (!flag.unknown && /^authorization-(mode$|webhook-)/.test(String(flag.key))) {
      const fix = "remove the flag, and describe the authorizer in authorizationConfig";
      flag.error(`the flag ${flag.key} cannot be used together with authorizationConfig`, fix, authorizers);
    }
  }
}
