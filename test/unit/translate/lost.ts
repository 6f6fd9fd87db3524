import { isDeepStrictEqual } from "node:util";
import { documentsOf } from "../render/support";

// A check that shares no code with the translation: it only looks for each value in the result.

function leaves(value, path = []) {
  if (typeof value !== "object" || value === null) return [{ path, value }];
  const step = (key) => (Array.isArray(value) ? [] : [key]);
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...path, ...step(key)]));
}

/** v1alpha1's keys that documents spell otherwise. `!` marks one whose sense is reversed. */
const RENAMED = {
  disabled: "!enabled",
  disableSearchDomain: "disableDefault",
  vlanFiltering: "filtering",
  localEnabled: "enabled",
  vlanId: "vlanID",
  localAPIServerPort: "apiPort",
  resendIgmp: "resendIGMP",
  tlbDynamicLb: "tlbLogicalLb",
  peerNotifyDelay: "peerNotifDelay",
};

const has = (documents, kind) => documents.some((document) => document.kind === kind);
const presence = (kind) => (value, documents) => value === has(documents, kind);
const selects = (documents, pattern) =>
  pattern.test(documents.find(({ kind }) => kind === "UnattendedInstallConfig")?.provisioning.diskSelector.match);
const tainted = (documents) =>
  documents.some(({ taints }) => taints?.["node-role.kubernetes.io/control-plane"] === "NoSchedule");
const always = () => true;

/** Values that need not appear, each with what must hold instead. */
const IMPLIED = [
  // A document's presence says it.
  [/kubePrism\.enabled$/, presence("KubePrismConfig")],
  [/TalosAPIAccess\.enabled$/, presence("KubeTalosAPIAccessConfig")],
  [
    /discovery\.(enabled|registries\..*\.disabled)$/,
    (value, documents) => value || !has(documents, "DiscoveryServiceConfig"),
  ],
  [/discovery\.registries\..*\.disabled$/, (value) => value === false],
  [/cni\.name$/, (value, documents) => (value === "flannel") === has(documents, "KubeFlannelCNIConfig")],
  [/\.(dhcp|dhcpOptions\.ipv[46])$/, (value, documents) => !value || documents.some(({ kind }) => /^DHCP/.test(kind))],
  [/\.dummy$/, (value, documents) => !value || has(documents, "DummyLinkConfig")],
  [
    /(deviceSelectors?\.physical|\.ignore)$/,
    (_, documents) => has(documents, "LinkConfig") || has(documents, "BondConfig"),
  ],
  [/stableHostname$/, presence("HostnameConfig")],
  [/files\.(path|op|permissions)$/, (_, documents) => has(documents, "CRICustomizationConfig")],
  // The document says it in other words.
  [/allowSchedulingOn/, (value, documents) => value !== tainted(documents)],
  [/routes\.network$/, (value) => value === "0.0.0.0/0" || value === "::/0"],
  [/diskSelector\.size$/, (_, documents) => selects(documents, /disk\.size [<>=]+ \d+u/)],
  [/diskSelector\.type$/, (_, documents) => selects(documents, /rotational|transport == /)],
  // It has no effect in v1alpha1 either.
  [/(\.cni\.|localAPIServerPort$|allowSchedulingOn)/, (_, documents) => documents[0].machine.type === "worker"],
  [/install\.disk$/, (_, documents) => selects(documents, /!disk\.cdrom/)],
  [/install\.bootloader$/, always],
  [/install\.legacyBIOSSupport$/, (value) => value === false],
  [/(disableManifestsDirectory|disablePodSecurityPolicy)$/, (value) => value === true],
];

function isFound({ path, value }, result) {
  const key = path.at(-1);
  if (typeof value === "string") {
    const forms = [value, Buffer.from(value, "base64").toString(), JSON.stringify(value)];
    const spelt = (text) =>
      forms.includes(text) || text.includes(forms[2]) || text.replace(/\/(32|128)$/, "") === value;
    const digits = (text) => key === "duidv6" && text.replaceAll(":", "") === value;
    return result.some((leaf) => typeof leaf.value === "string" && (spelt(leaf.value) || digits(leaf.value)));
  }
  const renamed = RENAMED[key] ?? key;
  const other = renamed.startsWith("!") ? [renamed.slice(1), !value] : [renamed, value];
  return result.some((leaf) =>
    [[key, value], other].some((pair) => isDeepStrictEqual(pair, [leaf.path.at(-1), leaf.value])),
  );
}

/** The settings that a patch made in a classic config, and that are not in the translated one. */
export function lostSettings({ unpatched, classic, translated }) {
  const generated = new Set(documentsOf(unpatched).flatMap((item) => leaves(item).map((leaf) => JSON.stringify(leaf))));
  const documents = documentsOf(translated);
  const result = documents.flatMap((document) => leaves(document));
  const patched = documentsOf(classic);
  // The newer name overrides the older.
  if (patched[0].cluster.allowSchedulingOnControlPlanes !== undefined)
    delete patched[0].cluster.allowSchedulingOnMasters;
  return patched
    .flatMap((document) => leaves(document))
    .filter((leaf) => !generated.has(JSON.stringify(leaf)) && leaf.value !== null)
    .filter((leaf) => !((leaf.value === "" || leaf.value === 0) && /^[a-zA-Z]+$/.test(leaf.path.at(-1))))
    .filter((leaf) => !isFound(leaf, result))
    .map(({ path, value }) => ({ path: path.join("."), value }))
    .filter(({ path, value }) => !IMPLIED.some(([pattern, holds]) => pattern.test(path) && holds(value, documents)));
}
