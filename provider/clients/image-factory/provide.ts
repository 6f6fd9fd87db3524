// A factory registers any names, and finds a wrong one only when it builds an image: for us, in mid-install.
import { readYaml } from "../../config/yaml";
import { ConfigError, type ProblemFields } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { getOwn, isList, type Value, valueAt } from "../../core/value";
import { isBuiltIn } from "../../inventory/schematic";
import { ImageFactory, ImageFactoryError, type ImageFactoryOptions } from "./client";

export interface SchematicRequest {
  /** The factory's URL, with its login if it needs one. */
  readonly factory: string;
  readonly id: string;
  /** The canonical YAML. Empty for a schematic that the factory must already have. */
  readonly text: string;
  readonly isEmpty: boolean;
  /** The releases whose images will be used. */
  readonly osVersions: readonly string[];
}

/** Old names that the factory still takes, without `siderolabs/`. */
const RENAMED: Readonly<Record<string, string>> = {
  "amdgpu-firmware": "amdgpu",
  gasket: "gasket-driver",
  "i915-ucode": "i915",
  "nonfree-kmod-nvidia": "nonfree-kmod-nvidia-lts",
  "nvidia-container-toolkit": "nvidia-container-toolkit-lts",
  "nvidia-fabricmanager": "nvidia-fabric-manager-lts",
  "nvidia-open-gpu-kernel-modules": "nvidia-open-gpu-kernel-modules-lts",
  "talos-vmtoolsd": "vmtoolsd-guest-agent",
  "usb-modem": "usb-modem-drivers",
  "v4l-uvc": "v4l-uvc-drivers",
  "xe-guest-utilities": "xen-guest-agent",
};
const shortName = (name: string) => name.replace(/^siderolabs\//, "");

/** Makes sure that the factory can build these images: it has each extension and overlay, and it has the schematic. */
export async function provideSchematic(request: SchematicRequest, options?: ImageFactoryOptions): Promise<void> {
  if (isBuiltIn(request)) return;
  const factory = new ImageFactory(request.factory, options);
  const text = request.text || (await factory.schematic(request.id));
  if (text === undefined) throw new ImageFactoryError(`${factory.label} has no schematic ${request.id}`, 404);

  const schematic = dataOf(text);
  const problems: ProblemFields[] = [];
  for (const osVersion of new Set(request.osVersions)) {
    problems.push(...(await unknownExtensions(factory, schematic, osVersion)));
    problems.push(...(await unknownOverlay(factory, schematic, osVersion)));
  }
  if (problems.length > 0) throw new ConfigError(problems);
  if (request.text) await register(factory, request);
}

async function register(factory: ImageFactory, { id, text }: SchematicRequest): Promise<void> {
  const stored = await factory.register(text);
  if (stored.id === id) return;
  const owner = valueAt(dataOf(stored.schematic ?? ""), ["owner"]);
  const cause =
    owner && owner !== valueAt(dataOf(text), ["owner"])
      ? `It makes the user part of each id. Fix: set owner: ${JSON.stringify(owner)} in the schematic`
      : `Fix: use schematicId: "${stored.id}"`;
  throw new ImageFactoryError(`${factory.label} gave the id ${stored.id}, where this program has ${id}. ${cause}`);
}

async function unknownExtensions(factory: ImageFactory, schematic: Value, osVersion: string): Promise<ProblemFields[]> {
  const wanted = valueAt(schematic, ["customization", "systemExtensions", "officialExtensions"]);
  if (!isList(wanted) || wanted.length === 0) return [];
  const offered = (await factory.extensions(osVersion)).map(({ name }) => name);
  return (wanted as string[]).flatMap((name) => {
    const renamed = getOwn(RENAMED, shortName(name));
    if (offered.includes(name) || (renamed && offered.includes(`siderolabs/${renamed}`))) return [];
    const guess = nearest(shortName(name), offered.map(shortName));
    const meant = offered.find((each) => shortName(each) === guess);
    const message = `${factory.label} has no extension "${name}" for Talos ${osVersion}`;
    return { message, fix: meant ? `did you mean "${meant}"?` : "getExtensions lists those that it has" };
  });
}

async function unknownOverlay(factory: ImageFactory, schematic: Value, osVersion: string): Promise<ProblemFields[]> {
  const name = valueAt(schematic, ["overlay", "name"]);
  if (typeof name !== "string" || name === "") return [];
  const offered = (await factory.overlays(osVersion)).map((overlay) => overlay.name);
  if (offered.includes(name)) return [];
  const meant = nearest(name, offered);
  const message = `${factory.label} has no overlay "${name}" for Talos ${osVersion}`;
  return [{ message, fix: meant ? `did you mean "${meant}"?` : "getOverlays lists those that it has" }];
}

const dataOf = (text: string): Value => readYaml(text, "the schematic")[0]?.data ?? {};
