import { V1ALPHA1 } from "../../config/document";
import { typeAt, type Type } from "../../config/model";
import { nearestSource, nodeAt, readYaml, toData, type Node } from "../../config/yaml";
import { ConfigError, formatPath, type Path, type ProblemFields, type Source } from "../../core/problem";
import { anything, conform, flag, listOf, mapOf, object, text, type Fields, type Shape } from "../../core/shape";
import { isUnknown } from "../../core/unknown";
import { isList, isMapping, valueAt, type Mapping, type Value } from "../../core/value";
import type { ProjectFile } from "./project";
import type { Variables } from "./variables";

/** A port or a size may be a number, and has to stay one. The config's own reader checks those. */
function shapeOf(type: Type): Shape {
  if (type.kind === "struct")
    return object(Object.fromEntries([...type.fields].map(([key, field]) => [key, shapeOf(field)])));
  if (type.kind === "list") return listOf(shapeOf(type.item));
  return type.kind === "string" ? text : type.kind === "bool" ? flag : anything;
}

const modelled = (kind: string, ...path: Path) => shapeOf(typeAt(kind, path) as Type);
const machine = (...path: Path) => modelled(V1ALPHA1, "machine", ...path);
const some = (kind: string, ...keys: string[]) =>
  object(Object.fromEntries(keys.map((key) => [key, modelled(kind, key)])));
const withFields = (shape: Shape, more: Fields) => object({ ...(shape.type === "object" && shape.fields), ...more });
const texts = listOf(text);
const textMap = mapOf({ ...text, whenEmpty: "" });

const schematicShape = object({
  owner: text,
  overlay: object({ image: text, name: text, options: mapOf(anything) }),
  customization: object({
    embeddedMachineConfiguration: text,
    extraKernelArgs: texts,
    meta: listOf(object({ key: { type: "integer" }, value: text })),
    systemExtensions: object({ officialExtensions: texts }),
    bootloader: text,
    secureboot: object({ enrollKeys: text, includeWellKnownCertificates: flag }),
    diskImage: object({ sectorSize: { type: "integer" } }),
  }),
});

/** What a node and its group can both set. */
const groupFields = {
  nodeLabels: textMap,
  nodeAnnotations: textMap,
  nodeTaints: textMap,
  machineDisks: machine("disks"),
  machineFiles: listOf(withFields(machine("files", 0), { skipEnvsubst: flag })),
  disableSearchDomain: flag,
  kernelModules: machine("kernel", "modules"),
  nameservers: texts,
  networkInterfaces: machine("network", "interfaces"),
  extraManifests: texts,
  certSANs: texts,
  patches: texts,
  talosImageURL: text,
  schematic: schematicShape,
  machineSpec: object({ mode: text, arch: text, secureboot: flag, useUKI: flag, bootMethod: text, imageSuffix: text }),
  ingressFirewall: object({
    defaultAction: text,
    rules: listOf(some("NetworkRuleConfig", "name", "portSelector", "ingress")),
  }),
  extensionServices: listOf(some("ExtensionServiceConfig", "name", "configFiles", "environment")),
  volumes: listOf(some("VolumeConfig", "name", "provisioning", "encryption")),
  userVolumes: listOf(some("UserVolumeConfig", "name", "volumeType", "provisioning", "filesystem", "encryption")),
  // These change no machine config.
  imageSchematic: anything,
  noSchematicValidate: flag,
  filenameTmpl: text,
};

const nodeFields = {
  ...groupFields,
  hostname: text,
  ipAddress: text,
  controlPlane: flag,
  installDisk: text,
  installDiskSelector: machine("install", "diskSelector"),
  ignoreHostname: flag,
  overridePatches: flag,
  overrideExtraManifests: flag,
  overrideMachineCertSANs: flag,
};

const clusterFields = {
  clusterName: text,
  talosVersion: text,
  kubernetesVersion: text,
  endpoint: text,
  domain: text,
  allowSchedulingOnMasters: flag,
  allowSchedulingOnControlPlanes: flag,
  additionalMachineCertSans: texts,
  additionalApiServerCertSans: texts,
  inlineManifests: listOf(object({ name: text, contents: text, skipEnvsubst: flag })),
  clusterPodNets: texts,
  clusterSvcNets: texts,
  cniConfig: modelled(V1ALPHA1, "cluster", "network", "cni"),
  patches: texts,
  imageFactory: object({
    registryURL: text,
    schematicEndpoint: text,
    protocol: text,
    installerURLTmpl: text,
    ISOURLTmpl: text,
  }),
  controlPlane: object(groupFields),
  worker: object(groupFields),
  nodes: listOf(object(nodeFields, "hostname", "ipAddress")),
};

/** Whom talconfig.yaml gives something to: every node, the nodes of one role, or one node. */
export type Scope = "cluster" | "role" | "node";

/** A place in talconfig.yaml. It may have no value. */
export class Entry {
  constructor(
    private readonly file: { readonly root: Node; readonly data: Value; readonly variables: Variables },
    readonly path: Path = [],
  ) {}

  get(...steps: Path): Entry {
    return new Entry(this.file, [...this.path, ...steps]);
  }

  get value(): Value | undefined {
    return valueAt(this.file.data, this.path);
  }

  get text(): string {
    return typeof this.value === "string" ? this.value : "";
  }

  /** The text with its variables' real values. It is for decisions, and never for the inventory. */
  get revealed(): string {
    return this.file.variables.reveal(this.text);
  }

  get isOn(): boolean {
    return this.value === true || this.revealed === "true";
  }

  /** Whether it is other than absent, false, 0, "" or an empty list. */
  get isSet(): boolean {
    return isList(this.value) ? this.value.length > 0 : Boolean(this.value) && !/^(false|0)$/.test(this.revealed);
  }

  get items(): Entry[] {
    return isList(this.value) ? this.value.map((_, index) => this.get(index)) : [];
  }

  get scope(): Scope {
    const [first] = this.path;
    return first === "nodes" ? "node" : first === "controlPlane" || first === "worker" ? "role" : "cluster";
  }

  get source(): Source {
    return nearestSource(this.file.root, this.path);
  }

  problem(message: string, fix?: string): ProblemFields {
    return { source: this.source, path: formatPath(this.path), message, fix };
  }

  error(message: string, fix?: string): ConfigError {
    return new ConfigError([this.problem(message, fix)]);
  }
}

/** Reads talconfig.yaml with its variables filled in. talhelper ignores unknown keys, so those only go to `warnings`. */
export function readTalconfig(file: ProjectFile, variables: Variables, warnings: ProblemFields[]): Entry {
  const refuse = (message: string, fix?: string) => new ConfigError([{ source: { name: file.path }, message, fix }]);
  if (file.encrypted)
    throw refuse("is encrypted, and talhelper does not read that", "keep its secrets in talenv.sops.yaml");
  const substituted = variables.substitute(file.text, file.path);
  const root = readYaml(substituted, file.path)[0]?.root;
  if (root?.kind !== "map") throw refuse("is not a talconfig.yaml, which is a mapping with clusterName and nodes");
  if (isUnknown(substituted))
    checkStandIns(root, readYaml(variables.reveal(substituted), file.path)[0]?.root, variables);

  const problems: ProblemFields[] = [];
  const shape = object(clusterFields, "clusterName", "kubernetesVersion", "endpoint", "nodes");
  const data = conform(toData(root), shape, [], {
    report(path, message, fix) {
      const node = nodeAt(root, path);
      const place = { source: node?.keySource ?? nearestSource(root, path), path: formatPath(path) };
      if (message !== "there is no such key") problems.push({ ...place, message, fix });
      else
        warnings.push({
          ...place,
          message: "talhelper ignores this key, so it is left out",
          fix: fix?.startsWith("did") ? fix : undefined,
        });
    },
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return new Entry({ root, data: data as Mapping, variables });
}

/** talhelper pastes a variable's text into the YAML, where it may be more than a value: a list, or a comment. */
function checkStandIns(node: Node, real: Node | undefined, variables: Variables): void {
  if (node.kind === "scalar" && isUnknown(node.value)) {
    if (real?.kind === "scalar" && String(real.value) === variables.reveal(node.text)) return;
    const message = "YAML changes the text of a secret variable here, so an inventory cannot refer to it";
    throw new ConfigError([{ source: node.source, message, fix: "quote the value, or give the variable plain text" }]);
  }
  const children = node.kind === "list" ? node.items.entries() : node.kind === "map" ? node.entries : [];
  for (const [step, child] of children) {
    checkStandIns(child, real && nodeAt(real, [typeof step === "string" ? variables.reveal(step) : step]), variables);
  }
}

/** A node together with its group. */
export class TalconfigNode {
  readonly isControlPlane: boolean;
  private readonly group: Entry;

  constructor(
    readonly cluster: Entry,
    readonly own: Entry,
  ) {
    this.isControlPlane = own.get("controlPlane").isOn;
    this.group = cluster.get(this.isControlPlane ? "controlPlane" : "worker");
  }

  /** The node's own value replaces its group's whole, unless it is Go's zero value. An empty list or map is not. */
  get(key: keyof typeof groupFields): Entry {
    const own = this.own.get(key);
    const isZero =
      key === "machineSpec" ? !isMapping(own.value) || !Object.values(own.value).some(Boolean) : !own.value;
    return isZero ? this.group.get(key) : own;
  }

  /** One of the three lists to which both the node and its group add. */
  joined(key: "patches" | "certSANs" | "extraManifests"): Entry[] {
    const override = { patches: "Patches", certSANs: "MachineCertSANs", extraManifests: "ExtraManifests" }[key];
    if (this.own.get(`override${override}`).isOn) return this.get(key).items;
    const [own, group] = [this.own.get(key).items, this.group.get(key).items];
    return key === "patches" ? [...group, ...own] : [...own, ...group];
  }
}
