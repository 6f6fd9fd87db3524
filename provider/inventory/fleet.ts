import type { Config, Document } from "../config/document";
import type { Value } from "../core/value";
import type { History } from "../config/patch";
import { ConfigError, Problem, type ProblemFields } from "../core/problem";
import type { Secrecy } from "../config/redact";
import { render } from "../config/render";
import { unknownSecrets, type SecretsBundle } from "../config/secrets";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { parseVersion } from "../core/version";
import { emitConfig, emitYaml } from "../config/yaml";
import { renderEach } from "./each-node";
import { conceal, concealValues, mapText, referencesTo, soughtIn, unhide, type Sought } from "./references";
import { secretIdsOf } from "./schematic";
import type { InventoryPlan, Schematic } from "./types";

export interface RenderedNode {
  readonly config: Config;
  readonly warnings: readonly Problem[];
  readonly history: History;
}

export interface FleetNode {
  readonly name: string;
  /** A Kubernetes Secret to wrap the config in, for a KubeVirt machine. */
  readonly userdataSecret?: { readonly name: string; readonly namespace: string };
  /** Without a bundle, references stand for its fields. */
  render(secrets?: SecretsBundle): RenderedNode;
  /** Of a Kapitan target: the node without its own settings, which shows what they overrode. */
  renderBase?(secrets?: SecretsBundle): RenderedNode;
}

/** An inventory, ours or Kapitan's, that is ready to be rendered. */
export interface Fleet {
  readonly clusterName: string;
  readonly nodes: readonly FleetNode[];
  readonly warnings: readonly Problem[];
  readonly schematics?: readonly Schematic[];
  /** A bundle that the inventory holds itself. */
  readonly secrets?: SecretsBundle;
  /** Files that pass through, by their name without `.yaml`. `sought` is absent when secrets are revealed. */
  readonly otherFiles?: ReadonlyMap<string, (sought?: Sought) => string>;
}

export function fleetOf(plan: InventoryPlan): Fleet {
  const nodes = [...plan.nodes, ...plan.pools];
  const { clusterName = "", talosVersion } = nodes[0]?.options ?? {};
  const references = referencesTo(unknownSecrets(parseVersion(talosVersion, "talosVersion")));
  return {
    clusterName,
    warnings: plan.warnings,
    schematics: nodes.flatMap(({ schematic }) => schematic ?? []),
    nodes: nodes.map(({ name, options }) => ({
      name,
      render: (secrets = references) => render({ ...options, secrets }),
    })),
  };
}

export interface FleetOutput {
  readonly secrets?: SecretsBundle;
  readonly reveal: boolean;
  /** Knows what the inventory's files had encrypted, and its secret values. */
  readonly secrecy?: Secrecy;
  /** Gets each file as soon as it is rendered. If `renderFleet` then throws, none of them may be used. */
  readonly write: (path: string, text: string) => void;
}

/** Also knows the ids of the fleet's schematics that hold a secret. */
export function withSecretIds({ schematics = [] }: Fleet, secrecy: Secrecy | undefined): Secrecy | undefined {
  return secrecy?.alsoHiding(secretIdsOf(schematics, secrecy));
}

/** Renders every file of a fleet. Throws the errors of all nodes together, and otherwise returns the warnings. */
export function renderFleet(fleet: Fleet, output: FleetOutput): Problem[] {
  const { secrets = fleet.secrets, reveal, write } = output;
  const secrecy = withSecretIds(fleet, output.secrecy);
  const hidden: Sought = secrets ? soughtIn(secrets) : new Map();
  const bundle = secrets && !reveal ? referencesTo(secrets) : secrets;
  const writeNode = (node: FleetNode) => {
    const rendered = node.render(bundle);
    const config = rendered.config.map(restored);
    const concealed = reveal ? config : conceal(config, hidden);
    const text = emitConfig(secrecy && !reveal ? concealValues(concealed, secrecy) : concealed);
    if (!fleet.otherFiles?.has(node.name)) write(`${node.name}.yaml`, text);
    const secret = node.userdataSecret;
    if (secret) write(`${secret.namespace}/${secret.name}-secret.yaml`, emitYaml(userdataSecret(secret, text)));
    return rendered;
  };
  const warnings = withReferencesShown(() => renderEach(fleet.nodes, writeNode));
  for (const [name, text] of fleet.otherFiles ?? []) {
    const content = text(reveal ? undefined : hidden);
    write(`${name}.yaml`, secrecy && !reveal ? secrecy.scrub(content) : content);
  }
  return [...fleet.warnings, ...warnings];
}

/** Nodes share most of their documents, and the text of a shared one is written only once. */
const restoredDocuments = new WeakMap<Document, Document>();

function restored(document: Document): Document {
  if (!restoredDocuments.has(document)) restoredDocuments.set(document, mapText(document, restore));
  return restoredDocuments.get(document)!;
}

function restore(text: string): string {
  const shown = unhide(text);
  if (!isUnknown(shown)) return shown;
  const message = "a reference stands where the value itself is needed to work out another field";
  throw new ConfigError([{ message, fix: "write that value out" }]);
}

/** Runs `step`, so that its problems and warnings quote references as they were written. */
export function withReferencesShown(step: () => readonly Problem[]): Problem[] {
  const shown = (problem: ProblemFields) =>
    new Problem(mapText({ ...problem }, (text) => unhide(text).replaceAll(UNKNOWN, "…")));
  try {
    return step().map(shown);
  } catch (error) {
    throw error instanceof ConfigError ? new ConfigError(error.problems.map(shown)) : error;
  }
}

function userdataSecret({ name, namespace }: NonNullable<FleetNode["userdataSecret"]>, userdata: string): Value {
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "Opaque",
    metadata: { name, namespace, labels: { name } },
    stringData: { userdata },
  };
}
