import { parseAllDocuments, stringify } from "yaml";
import { issueCredentials, TalosClient } from "../../../provider/clients/talos";
import { decodeKeyPair } from "../../../provider/pki";
import { renderConfig } from "../../../sdk/config";
import { closing, simulate } from "../../support/nodes";
import { optionsFor, secrets } from "../../unit/render/support";

export { secrets };
export const osCa = decodeKeyPair(secrets.certs.os);
export const credentials = await issueCredentials(osCa);

/** A config of the contract 1.`minor`. */
export const configOf = (minor, more = {}) =>
  renderConfig(optionsFor(minor, { clusterEndpoint: "https://127.0.0.1:1", kubernetesVersion: "1.34.1", ...more }))
    .text;

export const controlPlane = configOf(14);
export const worker = configOf(14, { machineType: "worker" });

/** `config` after `change(v1alpha1, documentsByKind, documents)`, which this package's rules have not seen. */
export function edited(config, change) {
  const documents = parseAllDocuments(config).map((document) => document.toJS());
  change(documents[0], Object.fromEntries(documents.map((document) => [document.kind, document])), documents);
  return documents.map((document) => stringify(document)).join("---\n");
}

export const connect = (node, { endpoint, as = credentials } = {}) =>
  closing(TalosClient.connect({ node: node.address, endpoint: endpoint?.address }, as));

/** Nodes of Talos 1.14, with clients for the first. */
export async function start(nodes = [{}], options = {}) {
  const simulator = await simulate({ osVersion: "v1.14.0", nodes, ...options });
  const [node] = simulator.nodes;
  return { simulator, node, client: connect(node), insecure: closing(TalosClient.maintenance({ node: node.address })) };
}

export const RUNNING = { config: controlPlane, bootstrapped: true };
/** A delay that outlasts any test. */
export const FOR_EVER = 600_000;

/** `OK`, or the status of the refusal. */
export const codeOf = (call) =>
  call.then(
    () => "OK",
    (error) => error.code,
  );

export const service = async (client, id) => (await client.services()).find((each) => each.id === id);

/** The three stages of a rotation, each as the issuing CA and the one that is accepted beside it. */
export const stagesOf = (old, next) => [[old, next], [next, old], [next]];

/** What v1alpha1 says of a CA in one stage. */
export function classicCas([issuing, accepted], hasKey) {
  const ca = { crt: btoa(issuing.crt), key: hasKey ? btoa(issuing.key) : "" };
  return { ca, acceptedCAs: accepted && [{ crt: btoa(accepted.crt) }] };
}
