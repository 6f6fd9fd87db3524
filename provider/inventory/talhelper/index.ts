// Turns talhelper's files into an inventory that renders the same configs.
import { tryParseAddress } from "../../config/api-address";
import { documentId } from "../../config/document";
import { optionProblems } from "../../config/options-check";
import { contractOf } from "../../config/generate/contract";
import { sensitiveValues } from "../../config/model";
import { defined } from "../../config/recipes/recipe";
import { Secrecy, SECRET } from "../../config/redact";
import { unknownSecrets } from "../../config/secrets";
import { readYaml, textAt, nodeAt } from "../../config/yaml";
import { ConfigError, formatPath, Problem, type ProblemFields } from "../../core/problem";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { Value } from "../../core/value";
import { tryParseVersion } from "../../core/version";
import { checkNodeName } from "../check";
import { Findings } from "../findings";
import type { Fleet } from "../fleet";
import { referencesTo } from "../references";
import { firstDifference } from "./compare";
import { Included } from "./included";
import { factoryOf } from "./installer";
import { Layout } from "./layout";
import { importNode, type ImportContext, type ImportedNode } from "./node";
import { INVENTORY_FILE, OutputFiles } from "./output";
import type { Project } from "./project";
import { readTalconfig, TalconfigNode, type Entry } from "./talconfig";
import { Variables } from "./variables";
import { inventoryText } from "./write";

export { INVENTORY_FILE };
export type { Project, ProjectFile } from "./project";

/** What talhelper 3.1 takes where talconfig.yaml has no `talosVersion`. */
const DEFAULT_TALOS = "v1.13.9";

export interface Imported {
  /** The inventory and the files that it names, by their paths from its folder. */
  readonly files: ReadonlyMap<string, string | Uint8Array>;
  readonly nodeCount: number;
  readonly warnings: readonly Problem[];
  /** Takes the inventory as it was read back, and throws if any node's config is not talhelper's. */
  verify(fleet: Fleet): void;
}

/** Throws a `ConfigError` that names the line of each thing that cannot be carried over. */
export function importTalhelper(project: Project, secretNames: ReadonlySet<string> = new Set()): Imported {
  const output = new OutputFiles();
  const variables = new Variables(project, output, secretNames);
  const scrubbed = <T>(step: () => T): T => {
    try {
      return step();
    } catch (error) {
      throw error instanceof ConfigError ? variables.scrub(error) : error;
    }
  };
  return scrubbed(() => {
    const warnings: ProblemFields[] = [];
    const cluster = readTalconfig(project.talconfig, variables, warnings);
    const { head, context } = clusterOf(cluster, project, variables, output, warnings);
    const nodes = importNodes(cluster, context);

    // Only the finished configs show that a variable with a harmless name is a password.
    const masked = maskedIn(nodes);
    const exposed = [...variables.written].filter(([, text]) => masked.has(text));
    if (exposed.length > 0)
      return importTalhelper(project, new Set([...secretNames, ...exposed.map(([name]) => name)]));

    const files = new Map([[INVENTORY_FILE, inventoryText(head, new Layout(nodes), variables)], ...output.files]);
    for (const { value, ...place } of secretFieldsOf(nodes)) {
      if (![...files.values()].some((text) => typeof text === "string" && text.includes(value))) continue;
      const message = "is a secret that your files have in clear, and so do the new ones";
      warnings.push({ ...place, message, fix: "move it to talenv.sops.yaml, and import again" });
    }
    const distinct = [...new Map(warnings.map((each) => [String(new Problem(each)), each])).values()];
    return {
      files,
      nodeCount: nodes.length,
      warnings: (variables.scrub(new ConfigError(distinct)) as ConfigError).problems,
      verify: (fleet) => scrubbed(() => verify(nodes, fleet)),
    };
  });
}

function clusterOf(
  cluster: Entry,
  project: Project,
  variables: Variables,
  output: OutputFiles,
  warnings: ProblemFields[],
) {
  const given = cluster.get("talosVersion");
  if (!given.isSet) {
    warnings.push(
      given.problem(
        `is not set, so it is ${DEFAULT_TALOS} as in talhelper 3.1`,
        "set the release that the machines run",
      ),
    );
  }
  const version = given.isSet ? `${given.revealed.startsWith("v") ? "" : "v"}${given.text}` : DEFAULT_TALOS;
  const release = tryParseVersion(variables.reveal(version));
  if (release?.patch === undefined) throw given.error("is not a release, such as v1.12.6");
  const contract = contractOf(release);
  if (contract.kubernetesDocuments) {
    const message =
      "talhelper 3.1 writes configs for Talos 1.14 in the form of an early alpha, which cannot be generated here";
    throw given.error(
      message,
      "adopt each node's config as its `data`, or import with the release that you upgraded from",
    );
  }

  const head = defined({
    clusterName: cluster.get("clusterName").text,
    clusterEndpoint: cluster.get("endpoint").text,
    talosVersion: isUnknown(version) ? version : `v${release.major}.${release.minor}`,
    osVersion: version,
    kubernetesVersion: cluster.get("kubernetesVersion").text.replace(/^v/, ""),
    imageFactory: factoryOf(cluster),
    translatePatches: contract.networkDocuments ? false : undefined,
  });
  const options = {
    clusterName: cluster.get("clusterName").revealed,
    clusterEndpoint: cluster.get("endpoint").revealed,
    talosVersion: variables.reveal(version),
    kubernetesVersion: cluster.get("kubernetesVersion").revealed,
    secrets: referencesTo(unknownSecrets(release)),
  };
  const findings = optionProblems({ ...options, secrets: undefined, data: UNKNOWN });
  if (findings.length > 0) {
    const entryOf = (path = "") => cluster.get(path === "clusterEndpoint" ? "endpoint" : path);
    throw new ConfigError(findings.map(({ path, message, fix }) => entryOf(path).problem(message, fix)));
  }
  const aescbcSecret = aescbcSecretOf(project, variables, output, warnings);
  const included = new Included(project, variables, output);
  const context: ImportContext = {
    options,
    contract,
    version,
    variables,
    included,
    warnings,
    aescbcSecret: contract.secretbox ? aescbcSecret : undefined,
  };
  return { head, context };
}

/** Of the cluster's secrets, only this key changes which fields a config has. */
function aescbcSecretOf({ talsecret }: Project, variables: Variables, output: OutputFiles, warnings: ProblemFields[]) {
  if (!talsecret) return undefined;
  if (/^[^#]*\$[\w{]/m.test(talsecret.text)) {
    const fix = "give a control plane's config as the cluster's secrets";
    warnings.push({ source: { name: talsecret.path }, message: "has variables, which only talhelper fills in", fix });
  }
  const root = readYaml(talsecret.text, talsecret.path)[0]?.root;
  const section = root && nodeAt(root, ["secrets"]);
  const text = section && textAt(section, "aescbcencryptionsecret");
  if (!text) return undefined;
  if (text.includes("$")) return variables.substitute(text, talsecret.path);
  const source = { file: output.secretsIn(talsecret), key: "secrets.aescbcencryptionsecret", secret: true };
  return variables.keep("aescbcEncryptionSecret", text, source);
}

function importNodes(cluster: Entry, context: ImportContext): ImportedNode[] {
  const { variables, warnings } = context;
  const findings = new Findings();
  const nodes: ImportedNode[] = [];
  if (!cluster.get("nodes").isSet) throw cluster.get("nodes").error("is empty");
  for (const [index, own] of cluster.get("nodes").items.entries()) {
    const [hostname, ipAddress] = [own.get("hostname"), own.get("ipAddress")];
    // A node's name is in file names and in Pulumi's state, so it holds no secret part of the hostname.
    const name = variables.withoutStandIns(hostname.text).replace(/^[.-]+|[.-]+$/g, "") || `node-${index + 1}`;
    checkNodeName(name, ["nodes", index, "hostname"], findings);
    findings.attempt(name, () => {
      const node = importNode(new TalconfigNode(cluster, own), name, context);
      const addresses = ipAddress.text.split(",").map((address) => address.trim());
      if (addresses.length !== ipAddress.revealed.split(",").length) {
        throw ipAddress.error(
          "has several addresses in one secret variable",
          "give each address a variable of its own",
        );
      }
      if (ipAddress.revealed.split(",").some((address) => !tryParseAddress(address.trim())))
        throw ipAddress.error("is not an address or a host name");
      if (addresses.length > 1 && node.hostname) {
        const fix = "if they are several machines, give each a node of its own";
        warnings.push(ipAddress.problem("has several addresses for one hostname, and the first is dialled", fix));
      }
      // Without a hostname in it, one config may serve several machines.
      for (const [number, address] of (node.hostname ? addresses.slice(0, 1) : addresses).entries()) {
        const copy = { ...node, address, name: number === 0 ? name : `${name}-${number + 1}` };
        if (nodes.some((other) => other.name === copy.name))
          throw hostname.error(`another node is called ${copy.name} too`);
        nodes.push(copy);
      }
      return { warnings: [] };
    });
  }
  findings.conclude();
  return nodes;
}

/** What a preview would mask although nobody marked it. */
function maskedIn(nodes: readonly ImportedNode[]): Set<Value> {
  const masked = new Set<Value>();
  for (const { config } of nodes) Secrecy.of().walk(config, { replace: (secret) => (masked.add(secret), SECRET) });
  return masked;
}

/** The fields that Talos redacts, apart from the cluster's own secrets. */
function secretFieldsOf(nodes: readonly ImportedNode[]) {
  return nodes.flatMap(({ config, history }) =>
    config.flatMap((document) =>
      sensitiveValues(document).flatMap(({ path, value, parameter }) =>
        typeof value === "string" && !isUnknown(value) && !parameter
          ? [{ value, path: formatPath(path), source: history.locate(documentId(document), path) }]
          : [],
      ),
    ),
  );
}

function verify(nodes: readonly ImportedNode[], fleet: Fleet): void {
  const findings = new Findings();
  for (const { name, config, history, entry } of nodes) {
    findings.attempt(name, () => {
      const difference = firstDifference(config, fleet.nodes.find((node) => node.name === name)!.render().config);
      if (!difference) return { warnings: [] };
      const { document, path } = difference;
      const source = history.locate(document, path) ?? entry.source;
      const message = "cannot be imported: an inventory would give it another value than talhelper does";
      throw new ConfigError([
        { source, document, path: formatPath(path), message, fix: "quote the value, or write it out" },
      ]);
    });
  }
  findings.conclude();
}
