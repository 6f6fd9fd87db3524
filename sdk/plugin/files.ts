// Other languages cannot call readInventory, patchFile or secretFile, so their arguments name files by path.
import { fileNamedBy } from "../../provider/clients/files/patch-file";
import { ConfigError } from "../../provider/core/problem";
import { anything, described, type Fields, mapOf, text } from "../../provider/core/shape";
import { isPlainObject } from "../../provider/core/value";
import type { Entry } from "../catalogue/entry";
import { patchFile, readInventory, secretFile } from "../files";

type Args = Record<string, unknown>;

export const INVENTORY_FILE_FIELDS = {
  inventory: described(
    "The path of an inventory file. An argument that is given too replaces the file's key. Default: none.",
    text,
  ),
  inventoryValues: described(
    "What the inventory file writes as `${values.NAME}`, by name. Default: none.",
    mapOf(anything),
  ),
} satisfies Fields;

const PATCH_LISTS = ["patches", "controlPlanePatches", "workerPatches", "finalPatches"];
const SECRET_TEXTS = ["existing", "data"];
const LAYERS = ["base", "controlplane", "worker"];
const MAPS_OF_LAYERS = ["classes", "nodes", "pools"];

/** The arguments with each file's content in place of its path. */
export function withFiles({ takesInventory }: Entry, args: Args): Args {
  if (!takesInventory) return withOwnFiles(args);
  const { inventory, inventoryValues: values, ...rest } = args;
  const given = mapValues(withOwnFiles(rest), (value, key) => {
    if (MAPS_OF_LAYERS.includes(key)) return mapValues(value, withOwnFiles);
    return LAYERS.includes(key) ? withOwnFiles(value) : value;
  });
  if (inventory === undefined && values === undefined) return given;
  if (typeof inventory !== "string") {
    throw new ConfigError([{ path: "inventory", message: "must be a file's path, as plain text" }]);
  }
  if (values !== undefined && !isPlainObject(values)) {
    throw new ConfigError([
      { path: "inventoryValues", message: "must be a plain mapping", fix: "put Outputs in its values" },
    ]);
  }
  return { ...readInventory(inventory, { values }), ...given };
}

/** Of a resource's arguments, or of one layer. */
function withOwnFiles<T>(holder: T): T {
  return mapValues(holder, (value, key) => {
    if (PATCH_LISTS.includes(key) && Array.isArray(value)) return value.map(patchOf);
    const file = SECRET_TEXTS.includes(key) ? pathIn(value).file : undefined;
    return file === undefined ? value : secretFile(file);
  });
}

function patchOf(entry: unknown): unknown {
  const { file, settings } = pathIn(entry);
  return file === undefined ? entry : patchFile(file, settings);
}

/** An Output answers for any key, `file` too. */
const pathIn = (entry: unknown) => fileNamedBy(typeof entry === "string" || isPlainObject(entry) ? entry : undefined);

/** Anything but a plain mapping stays as it is, for the class to judge. */
function mapValues<T>(mapping: T, change: (value: unknown, key: string) => unknown): T {
  if (!isPlainObject(mapping)) return mapping;
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, change(value, key)])) as T;
}
