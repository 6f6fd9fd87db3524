// How the arguments are divided between a ClusterConfiguration and the Cluster that runs its machines.
import * as pulumi from "@pulumi/pulumi";
import { ConfigError, formatPath, type ProblemFields } from "../../provider/core/problem";
import { suggestKey } from "../../provider/core/shape";
import { isPlainObject } from "../../provider/core/value";
import { INVENTORY_KEYS } from "../../provider/inventory";
import { addressFields } from "../../provider/inventory/shapes";
import { readArguments } from "../../provider/resources/arguments";
import {
  CLUSTER_CONFIGURATION_FIELDS,
  CLUSTER_FIELDS,
  CONFIGURED_CLUSTER_FIELDS,
} from "../../provider/resources/cluster";
import type { MachineAddress } from "../dynamic/machine";

const keysOf = (value: unknown) =>
  isPlainObject(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];

function refuse(problems: readonly ProblemFields[]): void {
  if (problems.length > 0) throw new ConfigError(problems);
}

/** A plain address, as an inventory file has it, is the Cluster's default. One from a VM would wait for that VM. */
export function checkConfigurationArguments(args: { readonly nodes: Readonly<Record<string, unknown>> }): void {
  const misplaced = keysOf(args).filter((key) => key in CLUSTER_FIELDS && !(key in CLUSTER_CONFIGURATION_FIELDS));
  const isAwaited = (value: unknown) => pulumi.Output.isInstance(value) || value instanceof Promise;
  const awaited = Object.entries(args.nodes).flatMap(([name, node]) =>
    Object.entries(node ?? {})
      .filter(([key, value]) => key in addressFields && isAwaited(value))
      .map(([key]) => formatPath(["nodes", name, key])),
  );
  refuse(
    [...misplaced, ...awaited].map((path) => ({
      path,
      message: "is no argument of a ClusterConfiguration, which only renders",
      fix: "give it to the Cluster",
    })),
  );
}

/** Throws unless the Cluster names exactly the configuration's nodes, and has no part of an inventory. */
export function checkClusterArguments(args: { readonly nodes: unknown }, names: readonly string[]): void {
  if (!isPlainObject(args.nodes)) {
    throw new ConfigError([{ path: "nodes", message: "must be a plain mapping of the nodes' names to addresses" }]);
  }
  const given = keysOf(args.nodes);
  const missing = names.filter((name) => !given.includes(name));
  const ofConfiguration: readonly string[] = [...INVENTORY_KEYS, "secrets", "rotateCAs"];
  refuse([
    ...keysOf(args)
      .filter((key) => key !== "nodes" && ofConfiguration.includes(key))
      .map((path) => ({
        path,
        message: "cannot be given with `configuration`",
        fix: "give it to the ClusterConfiguration",
      })),
    ...given
      .filter((name) => !names.includes(name))
      .map((name) => ({
        path: formatPath(["nodes", name]),
        message: `the ClusterConfiguration has no node "${name}"`,
        fix: missing.length > 0 ? suggestKey(name, missing) : "add it there, or remove it here",
      })),
    ...missing.map((name) => ({
      path: "nodes",
      message: `lacks "${name}", which the ClusterConfiguration has`,
      fix: "give its address here, or remove it there",
    })),
  ]);
}

/** The `nodes` of a Cluster that has a `configuration`. */
export function readAddresses(nodes: unknown): Readonly<Record<string, Partial<MachineAddress>>> {
  const fields = { nodes: CONFIGURED_CLUSTER_FIELDS.nodes };
  return readArguments<{ nodes: Record<string, MachineAddress> }>({ nodes }, { fields, required: [] }).nodes;
}
