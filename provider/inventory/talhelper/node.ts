// One node's config, made in the steps that `talhelper genconfig` takes.
import { documentId, type Config, type Target } from "../../config/document";
import type { Contract } from "../../config/generate/contract";
import type { RenderOptions } from "../../config/options";
import { applyPatches, ParsedPatch, type History } from "../../config/patch";
import { render } from "../../config/render";
import { nodeFromObject } from "../../config/yaml";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../../core/problem";
import type { Mapping } from "../../core/value";
import { mapText } from "../references";
import { documentsOf, type MadeDocument } from "./documents";
import type { ImportedPatch, Included } from "./included";
import { installerOf, type Installer } from "./installer";
import { linkDocuments } from "./links";
import { losesFirstLine } from "./rewrite-yaml";
import { nested, settingsOf, withContent, type Setting } from "./settings";
import type { Entry, Scope, TalconfigNode } from "./talconfig";
import { runTemplate } from "./templates";
import type { Variables } from "./variables";

export interface ImportContext {
  /** What all nodes are generated with. */
  readonly options: RenderOptions;
  readonly contract: Contract;
  /** The release's tag, as the inventory has it. */
  readonly version: string;
  /** The stand-in for the bundle's AES-CBC key, if talhelper gives that to workers too. */
  readonly aescbcSecret?: string;
  readonly variables: Variables;
  readonly included: Included;
  readonly warnings: ProblemFields[];
}

export interface ImportedNode {
  readonly name: string;
  readonly address: string;
  readonly hostname?: string;
  readonly isControlPlane: boolean;
  readonly installer: Installer;
  readonly settings: readonly Setting[];
  /** In talhelper's order. */
  readonly patches: readonly ImportedPatch[];
  /** The config that the patches apply to. */
  readonly unpatched: Config;
  readonly target: Target;
  /** talhelper's config, with references for the cluster's secrets. */
  readonly config: Config;
  readonly history: History;
  readonly entry: Entry;
}

export function importNode(node: TalconfigNode, name: string, context: ImportContext): Omit<ImportedNode, "address"> {
  const { contract, variables, included } = context;
  const { cluster, own, isControlPlane } = node;
  const hostname = own.get("ignoreHostname").isOn ? undefined : own.get("hostname").text;
  const installer = installerOf(node, context.version, variables);
  const generate = (settings: readonly Setting[], patches: readonly ImportedPatch[] = [], validate = false) => {
    const sourceOf = (path: Path) =>
      (settings.find((each) => each.path.every((key, depth) => key === path[depth]))?.entry ?? own).source;
    const fields = variables.revealNode(nodeFromObject(nested(settings), sourceOf, []));
    return render({
      ...context.options,
      machineType: isControlPlane ? "controlplane" : "worker",
      installDisk: "",
      installImage: variables.reveal(installer.image),
      hostname: hostname && variables.reveal(hostname),
      patches: [
        { name: own.source.name, format: "merge", patch: new ParsedPatch([fields]) },
        ...patches.map(({ applied }) => applied),
      ],
      validate,
    });
  };

  const given = settingsOf(node, contract, included);
  const isTemplate = ({ path, entry }: Setting) =>
    /^node(Labels|Annotations)$/.test(path[1]!) && entry.text.includes("{{");
  const plain = generate(given.filter((setting) => !isTemplate(setting))).config[0]!;
  const settings = given.map((setting) =>
    isTemplate(setting)
      ? { ...setting, value: runTemplate(setting.entry.text, setting.entry.source, plain, variables) }
      : setting,
  );
  const { config: unpatched, target } = generate(settings);

  const links = contract.networkDocuments ? linkDocuments(node.get("networkInterfaces"), context.warnings) : [];
  const documents = [
    ...clusterFields(node, context),
    ...documentsOf(node, contract),
    ...links.flatMap(withAddressesApart),
  ];
  const patches = documents.map((document) => included.made(document));
  // A template sees the config as it was before the list that it is in.
  for (const list of [node.joined("patches"), cluster.get("patches").items, node.joined("extraManifests")]) {
    const seen = applyPatches(
      unpatched,
      patches.map(({ applied }) => applied),
      target,
    ).config[0]!;
    patches.push(...list.flatMap((entry) => included.patch(entry, seen, name) ?? []));
  }
  const { config, history } = generate(settings, patches, true);
  for (const document of config) {
    mapText(document, (text, path) => {
      if (!losesFirstLine(text)) return text;
      const place = { source: history.locate(documentId(document), path), path: formatPath(path) };
      const message = "starts with a blank line, which talhelper drops and an inventory would keep";
      throw new ConfigError([{ ...place, message, fix: "remove the blank lines at its start" }]);
    });
  }
  return {
    name,
    hostname,
    isControlPlane,
    installer,
    settings,
    patches,
    unpatched,
    target,
    config,
    history,
    entry: own,
  };
}

/** Fields that a layer cannot set: they add to a generated list, or a layer would keep them from a worker. */
function clusterFields(
  { cluster, isControlPlane }: TalconfigNode,
  { included, aescbcSecret }: ImportContext,
): MadeDocument[] {
  const [sans, manifests] = [cluster.get("additionalApiServerCertSans"), cluster.get("inlineManifests")];
  const patch = (entry: Entry, fields: Mapping, scope?: Scope) => [{ entry, scope, data: { cluster: fields } }];
  const inlineManifests = manifests.items.map((item) => withContent(item, "contents", included));
  return [
    ...(isControlPlane && sans.isSet ? patch(sans, { apiServer: { certSANs: sans.value! } }, "role") : []),
    ...(manifests.isSet ? patch(manifests, { inlineManifests }) : []),
    ...(!isControlPlane && aescbcSecret ? patch(cluster, { aescbcEncryptionSecret: aescbcSecret }, "role") : []),
  ];
}

/** Nodes often share all of a link but its addresses. */
function withAddressesApart({ data, entry }: MadeDocument): MadeDocument[] {
  const { apiVersion, kind, name, addresses, ...rest } = data;
  if (!addresses || Object.keys(rest).length === 0) return [{ data, entry }];
  return [rest, { addresses }].map((fields) => ({ entry, data: { apiVersion, kind, name, ...fields } as Mapping }));
}
