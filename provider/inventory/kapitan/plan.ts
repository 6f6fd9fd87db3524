import { isList, isMapping, valueAt, type Mapping, type Value } from "../../core/value";
import type { MachineType } from "../../config/options";
import type { Path } from "../../core/problem";
import { defined } from "../../config/recipes/recipe";
import { anything, conform, listOf, mapOf, object, textThat } from "../../core/shape";
import { bundleProblems, type SecretsBundle } from "../../config/secrets";
import { hasUnknown } from "../../core/unknown";
import { nodeAt, toData, type Node } from "../../config/yaml";
import { checkNodeName, readerFor } from "../check";
import { Claims } from "../claims";
import { Findings } from "../findings";
import { withReferencesShown, type Fleet, type FleetNode } from "../fleet";
import { inlinePatch, Origin } from "../origin";
import { checkSettings, namePatch } from "../patches";
import { hideKapitanReferences, mapText, unhide } from "../references";
import { settingsFields, shorthandFields } from "../shapes";
import { applyShorthands } from "../shorthands";
import { merge, toTree, type Tree, update, valueIn } from "../tree";
import { renderKapitanNode } from "./node";
import { passedThrough } from "./pass-through";

const kubernetesName = textThat((name) => /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(name), "a Kubernetes name");

const nodeShape = object({
  ...shorthandFields,
  ...settingsFields,
  documents: listOf(anything),
  userdataSecret: object({ name: kubernetesName, namespace: kubernetesName }),
});

const generatorShape = object({
  base: nodeShape,
  nodes: mapOf({ ...nodeShape, whenEmpty: {} }),
  patches: mapOf(anything),
  secrets: anything,
  talosconfig: anything,
});

/** `root` is a target's `parameters.generators.talos`, with its classes merged and its parameters filled in. */
export function kapitanFleet(root: Node): Fleet {
  const findings = new Findings(new Origin(root));
  const given = mapText(toData(root), hideKapitanReferences);
  const checked = conform(given, generatorShape, [], readerFor(findings, { nullRemoves: true }));
  const inventory = isMapping(checked) ? checked : {};
  const base = isMapping(inventory.base) ? inventory.base : {};
  const entries = Object.entries(isMapping(inventory.nodes) ? inventory.nodes : {});
  const otherFiles = passedThrough(root, findings);
  if (entries.length === 0 && otherFiles.size === 0) findings.error(["nodes"], "there are none");

  const claims = new Claims(findings);
  const names = new Set<Value | undefined>();
  const baseSettings = settingsOf(base, ["base"]);
  const nodes = entries.map(([name, own]): FleetNode => {
    const at = ["nodes", name];
    const node = { ...base, ...(own as Mapping) };
    const type = (node.type ?? "worker") as MachineType;
    checkNodeName(name, at, findings);
    if (otherFiles.has(name))
      findings.warn(at, `is not written, since another output is also called "${name}"`, "rename one");

    const merged = withoutType(merge(baseSettings, settingsOf(own as Mapping, at)));
    const settings = applyShorthands(merged, node, at, findings);
    checkSettings(settings, { name, type }, findings);
    claims.settings(name, settings);
    names.add(valueIn(settings, ["cluster", "clusterName"]));

    const documentsAt = [...((own as Mapping).documents === undefined ? ["base"] : at), "documents"];
    const documents = (isList(node.documents) ? node.documents : []).map((_, index) => {
      const document = inlinePatch(nodeAt(root, [...documentsAt, index])!);
      return namePatch(mapText(document, hideKapitanReferences) as Mapping, [...documentsAt, index], findings);
    });
    return {
      name,
      userdataSecret: userdataSecret([base.userdataSecret, (own as Mapping).userdataSecret], at, findings),
      render: (secrets) => renderKapitanNode({ type, settings, documents, at, findings }, secrets),
      renderBase: (secrets) =>
        renderKapitanNode({ type, settings: withoutType(baseSettings), documents: [], at, findings }, secrets),
    };
  });

  const warnings = withReferencesShown(() => findings.conclude());
  const [clusterName] = [...names].filter((name) => typeof name === "string");
  const { secrets } = inventory;
  // A reference cannot be decoded, so a bundle of them is only passed through.
  const isBundle = isMapping(secrets) && !hasUnknown(secrets) && bundleProblems(secrets, []).length === 0;
  return {
    clusterName: unhide(clusterName ?? ""),
    nodes,
    warnings,
    otherFiles,
    secrets: isBundle ? (secrets as unknown as SecretsBundle) : undefined,
  };
}

const withoutType = (settings: Tree) => update(settings, ["machine", "type"], () => undefined);

function settingsOf({ machine, cluster, debug }: Mapping, at: Path) {
  return toTree(defined({ machine, cluster, debug }), at);
}

function userdataSecret(layers: readonly (Value | undefined)[], at: Path, findings: Findings) {
  if (!layers.findLast((layer) => layer !== undefined)) return undefined;
  const [name, namespace] = ["name", "namespace"].map((key) =>
    layers.map((layer) => valueAt(layer, [key])).findLast(Boolean),
  );
  if (typeof name === "string" && typeof namespace === "string") return { name, namespace };
  findings.error([...at, "userdataSecret"], 'needs both "name" and "namespace"');
  return undefined;
}
