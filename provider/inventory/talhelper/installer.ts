import { defined } from "../../config/recipes/recipe";
import { nodeFromObject, toData } from "../../config/yaml";
import { ConfigError, messageOf } from "../../core/problem";
import { compileTemplate } from "../../core/template";
import { SPRIG } from "../../core/template/sprig";
import { isMapping, type Mapping } from "../../core/value";
import { planSchematic } from "../schematic-check";
import type { Entry, TalconfigNode } from "./talconfig";
import type { Variables } from "./variables";

const DEFAULT_REGISTRY = "factory.talos.dev";
const DEFAULT_TEMPLATE =
  "{{.RegistryURL}}/{{.Mode}}-installer{{if .Secureboot}}-secureboot{{end}}/{{.ID}}:{{.Version}}";

export interface Installer {
  readonly image: string;
  /** Present if an inventory makes this very image of it. */
  readonly schematic?: Mapping;
  readonly entry: Entry;
}

/** The factory's URL, if it is not the default. */
export function factoryOf(cluster: Entry): string | undefined {
  const [protocol, registry] = ["protocol", "registryURL"].map((key) => cluster.get("imageFactory", key).text);
  const url = `${protocol || "https"}://${registry || DEFAULT_REGISTRY}`;
  return url === `https://${DEFAULT_REGISTRY}` ? undefined : url;
}

/** `version` is the release's tag. */
export function installerOf(node: TalconfigNode, version: string, variables: Variables): Installer {
  const [url, given, spec] = [node.get("talosImageURL"), node.get("schematic"), node.get("machineSpec")];
  if (url.isSet) return { image: `${url.text}:${version}`, entry: url };

  const factory = factoryOf(node.cluster);
  const plan = (options: Mapping) => {
    const real = toData(variables.revealNode(nodeFromObject(options, given.source, [])));
    return planSchematic(real, variables.reveal(version), factory && variables.reveal(factory));
  };
  const content = contentOf(given);
  let id: string;
  try {
    ({ id } = plan(content));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(error.problems.map(({ path, message, fix }) => given.problem(`${path} ${message}`, fix)));
  }

  const [mode, isSecure] = [spec.get("mode").text || "metal", spec.get("secureboot").isOn];
  const registry = node.cluster.get("imageFactory", "registryURL").text || DEFAULT_REGISTRY;
  const data = { RegistryURL: registry, ID: id, Version: version, Mode: mode, Secureboot: isSecure };
  const template = node.cluster.get("imageFactory", "installerURLTmpl");
  let image: string;
  try {
    image = compileTemplate(template.text || DEFAULT_TEMPLATE, Object.keys(data), SPRIG)(data);
  } catch (error) {
    throw template.error(`this template cannot be imported: ${messageOf(error)}`, "give each node its talosImageURL");
  }

  const schematic = defined({
    ...content,
    secureBoot: content.secureBoot ?? (isSecure || undefined),
    platform: mode === "metal" ? undefined : mode,
    architecture: spec.get("arch").text === "arm64" ? "arm64" : undefined,
  });
  const entry = spec.scope === "node" || !given.isSet ? (spec.isSet ? spec : node.cluster) : given;
  try {
    return {
      image,
      entry,
      schematic: plan(schematic).installerImage === variables.reveal(image) ? schematic : undefined,
    };
  } catch (error) {
    // The image can be written out even for a platform that we do not know.
    if (error instanceof ConfigError) return { image, entry };
    throw error;
  }
}

/** What makes the id, in an inventory's words. */
function contentOf(schematic: Entry): Mapping {
  const customization = schematic.get("customization");
  const extensions = customization.get("systemExtensions", "officialExtensions");
  const short = extensions.items.find(({ revealed }) => !revealed.includes("/"));
  if (short) throw short.error("is no extension's name", `write siderolabs/${short.text}`);
  const filled = ({ value, isSet }: Entry) =>
    isSet && (!isMapping(value) || Object.values(value).some(Boolean)) ? value : undefined;
  return defined({
    extensions: filled(extensions),
    kernelArguments: filled(customization.get("extraKernelArgs")),
    meta: filled(customization.get("meta")),
    overlay: filled(schematic.get("overlay")),
    bootloader: filled(customization.get("bootloader")),
    secureBoot: filled(customization.get("secureboot")),
    embeddedMachineConfiguration: filled(customization.get("embeddedMachineConfiguration")),
    owner: filled(schematic.get("owner")),
    sectorSize: filled(customization.get("diskImage", "sectorSize")),
  });
}
