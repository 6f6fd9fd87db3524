// Reading files in a program. What sops had encrypted reaches the program as Pulumi secrets.
import * as pulumi from "@pulumi/pulumi";
import { textOf } from "../provider/clients/files/content";
import { readInventoryFile, type InventoryFile } from "../provider/clients/files/inventory";
import { namedFile } from "../provider/clients/files/patch-file";
import type { NamedPatch } from "../provider/config/patch/input";
import { ConfigError, formatPath, type Path } from "../provider/core/problem";
import { isUnknown, UNKNOWN } from "../provider/core/unknown";
import { isList, isPlainObject, valueAt } from "../provider/core/value";
import type { Inventory } from "../provider/inventory";
import { formatSecrets } from "../provider/pki";

/**
 * A file's text as a Pulumi secret, for `existing`, `secrets` or `data`. A sops file is decrypted. A relative path
 * starts at the working directory, which for a Pulumi program is its project.
 */
export function secretFile(path: string): pulumi.Output<string> {
  return pulumi.secret(textOf(namedFile(path, "secretFile")));
}

/**
 * A patch from a YAML or JSON file, which is read at once. A sops file is decrypted, and its `patch` is then a Pulumi
 * secret. Messages name it by its path. A relative path starts at the working directory, which for a Pulumi program
 * is its project.
 */
export function patchFile(path: string, options: Omit<NamedPatch, "patch"> = {}): NamedPatch<Uint8Array> {
  const content = namedFile(path, "patchFile");
  const patch = content.encrypted ? pulumi.secret(textOf(content)) : content.bytes;
  return { ...options, name: options.name ?? path, patch } as NamedPatch<Uint8Array>;
}

export interface ReadInventoryOptions {
  /** What the file writes as `${values.NAME}`, by name. These win over the file's own `values`. Default: none. */
  readonly values?: Readonly<Record<string, pulumi.Input<unknown>>>;
}

/**
 * Reads and checks an inventory file or a Kapitan target, with the files and values that it names. Throws a
 * `ConfigError` with the line and column of every problem. A relative path starts at the working directory, which for
 * a Pulumi program is its project.
 *
 * A field that holds a secret, or an Output from `values`, is an Output in the result. `Cluster` takes it as it is.
 */
export function readInventory(path: string, { values = {} }: ReadInventoryOptions = {}): Inventory {
  const outputs: unknown[] = [];
  const standIn = (value: unknown) =>
    typeof value === "object" && value ? `${UNKNOWN}#${outputs.push(value) - 1};` : value;
  const file = readInventoryFile(
    path,
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, standIn(value)])),
  );
  const inventory = file.inventory();
  const secretPlaces = new Set(file.secrets.flatMap((secret) => placeOf(secret, inventory, file)).map(formatPath));

  function convert(value: unknown, at: Path): unknown {
    let result = value;
    if (isUnknown(value)) result = withOutputs(value as string, outputs);
    else if (Array.isArray(value)) result = value.map((item, index) => convert(item, [...at, index]));
    else if (isPlainObject(value)) {
      if (Object.keys(value).some(isUnknown)) {
        throw new ConfigError([{ source: file.origin?.position(at), message: "a key cannot come from an Output" }]);
      }
      result = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, convert(child, [...at, key])]));
    }
    return secretPlaces.has(formatPath(at)) ? pulumi.secret(result) : result;
  }
  const bundle = file.fleet.secrets && { secrets: pulumi.secret(formatSecrets(file.fleet.secrets)) };
  return { ...(convert(inventory, []) as Inventory), ...bundle };
}

/** Puts the Outputs back where their stand-ins are. */
function withOutputs(text: string, outputs: readonly unknown[]): unknown {
  const parts = text
    .split(new RegExp(`${UNKNOWN}#(\\d+);`))
    .map((part, index) => (index % 2 ? outputs[Number(part)] : part));
  return parts.length === 3 && parts[0] === "" && parts[2] === "" ? parts[1] : pulumi.concat(...parts);
}

/** The part of the checked inventory that is to be a Pulumi secret, if any is. */
function placeOf(
  { path, isInKey }: InventoryFile["secrets"][number],
  inventory: Inventory,
  file: InventoryFile,
): Path[] {
  const at = (root: unknown, depth: number) => valueAt(root as InventoryFile["written"], path.slice(0, depth));
  // Checking drops a list's empty items, and the others then move up.
  const moved = path.findIndex((_, depth) => {
    const [before, after] = [at(file.written, depth), at(inventory, depth)];
    return isList(before) && isList(after) && before.length !== after.length;
  });
  if (moved >= 0) return [path.slice(0, moved)];
  if (path[0] === "nodes" && path.length <= 2) {
    const message = `${isInKey ? "a name" : "a whole node"} cannot be secret: it decides which resources exist`;
    throw new ConfigError([{ source: file.origin?.position(path), message }]);
  }
  const isRole = path[0] === "nodes" && /^(machine\.)?type$/.test(formatPath(path.slice(2)));
  // An encrypted name of a file has made way for that file's content.
  const value = at(inventory, path.length);
  const isFile = value instanceof Uint8Array || (isPlainObject(value) && value.patch instanceof Uint8Array);
  return isRole || isFile ? [] : [path];
}
