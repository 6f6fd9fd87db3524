// Reading a configured machine.
import type { Stage, TalosClient } from "../../clients/talos";
import type { Config } from "../../config/document";
import { parseVersion, type Version } from "../../core/version";
import { loadConfig } from "../../config/yaml";
import { NotYet, type Operation } from "../operation";
import { digestOf } from "./digest";
import { releaseOf } from "./installer";
import type { Identity } from "./state";

export interface Sighting {
  readonly identity: Identity;
  readonly version: string;
  readonly os: Version;
  readonly bootId: string;
  readonly active: Config;
  readonly activeDigest: string;
  /** The config for the next boot. Absent where Talos does not tell. */
  readonly persistent?: Config;
  readonly persistentDigest?: string;
}

/** A machine in these stages answers, but is about to go down. */
const PASSING_STAGES: readonly Stage[] = [
  "installing",
  "maintenance",
  "rebooting",
  "shutting-down",
  "resetting",
  "upgrading",
];

export async function observe(operation: Operation, client: TalosClient): Promise<Sighting> {
  const bootId = await client.bootId();
  const [{ tag }, status, identity, activeText, persistentText] = await Promise.all([
    client.version(),
    client.machineStatus(),
    identify(client),
    client.activeConfig(),
    client.persistentConfig(),
  ]);
  if (status && PASSING_STAGES.includes(status.stage)) throw new NotYet(`it is ${status.stage}`);
  if (activeText === undefined) throw new NotYet("it holds no config");
  const os = parseVersion(tag, "the node's version");
  const [active, persistent] = [activeText, persistentText].map((text) =>
    text === undefined ? undefined : readConfig(operation, text, os),
  ) as [Config, Config?];
  return {
    identity,
    version: releaseOf(tag) ?? tag,
    os,
    bootId,
    active,
    activeDigest: digestOf(active, operation.hashKey),
    persistent,
    persistentDigest: persistent && digestOf(persistent, operation.hashKey),
  };
}

export async function identify(client: TalosClient): Promise<Identity> {
  const [nodeId, system, hostname, nodename] = await Promise.all([
    client.nodeId(),
    client.systemInformation(),
    client.hostname(),
    client.nodename(),
  ]);
  if (nodeId === undefined) throw new NotYet("it has no identity yet");
  return { nodeId, systemUuid: system?.uuid.toLowerCase(), hostname: hostname?.hostname, nodename };
}

export function readConfig(operation: Operation, text: string, osVersion: Version): Config {
  const config = loadConfig(text, { osVersion, allowUnknown: true }, "the node's config");
  operation.protect(config);
  return config;
}

/** Whether this config is active, and will be after a boot too. */
export function holds({ activeDigest, persistentDigest = activeDigest }: Sighting, digest: string): boolean {
  return activeDigest === digest && persistentDigest === digest;
}
