import type { Config, Target } from "./document";
import { isList } from "../core/value";
import { generate } from "./generate";
import { type GivenSettings, stockInstaller } from "./generate/settings";
import type { RenderOptions } from "./options";
import { GENERATE_OPTIONS } from "./options-check";
import { ConfigError, type ProblemFields } from "../core/problem";
import { copyBundle } from "./secrets";
import { isUnknown, UNKNOWN } from "../core/unknown";
import type { Locate } from "./validate";
import type { Version } from "../core/version";
import { decodeText, readConfig, toDocument } from "./yaml";
import { v1alpha1First } from "./yaml/load";

/** The config that the patches are applied to. */
export interface Base {
  readonly config: Config;
  readonly warnings: readonly ProblemFields[];
  /** The options that the contract has no place for. */
  readonly ignored?: readonly ProblemFields[];
  /** Where `data` has a value. */
  readonly locate?: Locate;
  /** Set while it is not known which documents the config has. */
  readonly isOpen?: boolean;
}

/** It takes any patch, so a first preview still finds the patches' own faults. */
const UNKNOWN_BASE: Base = {
  config: [{ version: "v1alpha1", machine: UNKNOWN, cluster: UNKNOWN }],
  warnings: [],
  isOpen: true,
};

/** `options` have been checked. */
export function baseOf(options: RenderOptions, talosVersion: Version, target: Target): Base {
  if (options.data !== undefined && options.data !== null) {
    // A Kapitan target's configs are made only once the cluster's secrets are known.
    const { data, secrets } = options;
    const given = typeof data === "function" ? (data as (bundle: typeof secrets) => GivenData)(secrets) : data;
    return { ...readData(given, target), warnings: [] };
  }
  if (isUnknown(options.talosVersion) || isUnknown(options.machineType)) return UNKNOWN_BASE;
  return generate(settingsOf(options, target), talosVersion, target);
}

function settingsOf(options: RenderOptions, { osVersion }: Target): GivenSettings {
  const settings: Record<string, unknown> = {
    installImage: isUnknown(options.osVersion) ? UNKNOWN : stockInstaller(osVersion),
    installImageIsStock: typeof options.installImage !== "string",
    secrets: copyBundle(options.secrets),
    clusterName: options.clusterName,
    clusterEndpoint: options.clusterEndpoint,
    machineType: options.machineType,
    kubernetesVersion: options.kubernetesVersion,
  };
  for (const name of GENERATE_OPTIONS) {
    if (options[name] !== undefined && options[name] !== null) settings[name] = options[name];
  }
  return settings as unknown as GivenSettings;
}

type GivenData = NonNullable<RenderOptions["data"]>;

function readData(data: GivenData, target: Target): Omit<Base, "warnings"> {
  if (data === UNKNOWN || (isList(data) && data.includes(UNKNOWN))) return UNKNOWN_BASE;
  if (typeof data === "string") return readConfig(data, target, "data");
  if (data instanceof Uint8Array) return readConfig(decodeText(data, "data"), target, "data");
  if (isList(data) && data.length === 0) throw new ConfigError([{ path: "data", message: "has no documents" }]);
  const problems: ProblemFields[] = [];
  const documents = (isList(data) ? data : [data]).flatMap((document, index) => {
    try {
      return [toDocument(document, target, isList(data) ? `data[${index}]` : "data")];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return { config: v1alpha1First(documents) };
}
