// Reading a machine. Nothing here changes one.
import { type Stage, type TalosClient, TalosError } from "../clients/talos";
import { roleOf } from "../config/render-worker";
import { loadConfig } from "../config/yaml";
import { memoize } from "../core/memoize";
import { parseVersion } from "../core/version";
import { digestOf } from "../plan/digest";
import { releaseOf } from "../plan/installer";
import { MARK_KEY, readMark } from "../plan/mark";
import { blankAddressOf, label, type Peer, peerOf } from "../plan/peer";
import { hasMetaWrite } from "../plan/releases";
import { type Blank, type Identity, isControlPlane, type Sight, type Sighting } from "../plan/sight";
import { NotYet, type Operation, TimedOut } from "./operation";

/** A machine in these stages answers, but is about to go down. */
const PASSING_STAGES: readonly Stage[] = [
  "installing",
  "maintenance",
  "rebooting",
  "shutting-down",
  "resetting",
  "upgrading",
];

/** A wait reads the same config again and again. The key is the release, a line break and the text. */
const parseConfig = memoize((key) => {
  const osVersion = parseVersion(key.slice(0, key.indexOf("\n")), "osVersion");
  return loadConfig(key.slice(key.indexOf("\n") + 1), { osVersion, allowUnknown: true }, "the node's config");
});

/** Parses a config that the program or a machine has, and keeps its secrets out of the operation's messages. */
export function readConfig(operation: Pick<Operation, "protect"> | undefined, text: string, osVersion: string) {
  const config = parseConfig(`${osVersion}\n${text}`);
  operation?.protect(config);
  return config;
}

/** A configured machine. Throws `NotYet` while it is on its way up or down. */
export async function observe(operation: Operation, client: TalosClient): Promise<Sighting> {
  const bootId = await client.bootId();
  const [{ tag, platform, mode }, status, identity, activeText, persistentText, extensions, security] =
    await Promise.all([
      client.version(),
      client.machineStatus(),
      identify(client),
      client.activeConfig(),
      client.persistentConfig(),
      client.extensions(),
      client.securityState(),
    ]);
  if (status && PASSING_STAGES.includes(status.stage)) throw new NotYet(`it is ${status.stage}`);
  if (activeText === undefined) throw new NotYet("it holds no config");
  const os = parseVersion(tag, "the node's version");
  const active = readConfig(operation, activeText, tag);
  const persistent = persistentText === undefined ? undefined : readConfig(operation, persistentText, tag);
  const hasMeta = hasMetaWrite(os) && mode !== "container";
  const [meta, hasEtcdData] = await Promise.all([
    hasMeta ? client.meta(MARK_KEY) : undefined,
    roleOf(active) === "controlplane" && client.etcdHasData(),
  ]);
  const mark = readMark(meta, identity.nodeId);
  const activeDigest = digestOf(active, operation.hashKey);
  return {
    state: "configured",
    identity,
    version: releaseOf(tag) ?? tag,
    os,
    platform,
    isCloud: mode === "cloud",
    schematic: extensions.find(({ name }) => name === "schematic")?.version,
    // Talos lists the merged index of kernel modules as an extension too.
    extensions: extensions.map(({ name }) => name).filter((name) => name !== "schematic" && name !== "modules.dep"),
    secureBoot: security?.secureBoot,
    bootsUki: security?.bootedWithUki === true,
    bootId,
    active,
    activeDigest,
    persistent,
    persistentDigest: persistent === active ? activeDigest : persistent && digestOf(persistent, operation.hashKey),
    mark: mark === "occupied" ? undefined : mark,
    canBeMarked: hasMeta && mark !== "occupied",
    hasEtcdData,
  };
}

/** The machine has taken a config of this cluster, and cannot install Talos with it. */
export class NotInstalled extends NotYet {
  constructor(
    cause: string,
    readonly lacksDisk: boolean,
  ) {
    super(`it cannot install Talos: ${cause}`);
  }
}

export async function identify(client: TalosClient): Promise<Identity> {
  const [nodeId, system, hostname, nodename] = await Promise.all([
    client.nodeId(),
    client.systemInformation(),
    client.hostname(),
    client.nodename(),
  ]);
  if (nodeId === undefined) {
    const install = await client.installStatus();
    throw install?.error
      ? new NotInstalled(install.error, install.phase === "pending")
      : new NotYet("it has no identity yet");
  }
  return { nodeId, systemUuid: system?.uuid.toLowerCase(), hostname: hostname?.hostname, nodename };
}

/** One look, which throws unless a blank machine or one of this cluster answers. */
export async function look(operation: Operation, peer: Peer): Promise<Sighting | Blank> {
  try {
    const sighting = await operation.asAcceptedClient(peer, (client) => observe(operation, client));
    operation.session.noteAnswer(operation.hashKey, { ...peerOf(peer), controlPlane: isControlPlane(sighting) });
    return sighting;
  } catch (error) {
    if (error instanceof NotInstalled) return { state: "blank", failedInstall: error.message };
    if (await isBlank(operation, peer, error)) return { state: "blank" };
    throw error;
  }
}

/** Only the node itself can show that it is in maintenance mode: an endpoint cannot forward to it. */
async function isBlank({ environment, callOptions }: Operation, peer: Peer, error: unknown): Promise<boolean> {
  if (!(error instanceof TalosError)) return false;
  if (!error.endpoint && (peer.firstContact === undefined || !error.transient || error.kind === "maintenance"))
    return error.kind === "maintenance";
  const { state } = await environment.probe(blankAddressOf(peer), { timeoutMs: Math.min(callOptions.timeoutMs, 5000) });
  return state === "maintenance";
}

/** One look, whatever it finds. */
export async function glance(operation: Operation, peer: Peer): Promise<Sight> {
  try {
    return await look(operation, peer);
  } catch (error) {
    if (!(error instanceof TalosError || error instanceof NotYet)) throw error;
    // Through an endpoint, a node that is still in maintenance mode looks like another cluster's.
    const isForeign = error instanceof TalosError && error.kind === "other-ca" && !error.endpoint;
    return { state: isForeign ? "foreign" : "silent" };
  }
}

/** Waits until a configured machine answers. */
export function awaitSighting(operation: Operation, peer: Peer): Promise<Sighting> {
  return operation.until(`${label(peer)} to answer`, () =>
    operation.asAcceptedClient(peer, (client) => observe(operation, client)),
  );
}

/** How long a machine that is leaving the cluster may be silent before it counts as dead. */
const GRACE_MS = 20_000;

/** What is at a leaving machine's address. One that is going up or down is waited for. */
export async function lookForLeaver(operation: Operation, peer: Peer): Promise<Sight> {
  const start = operation.environment.now();
  const attempt = async (): Promise<Sight> => {
    try {
      return await look(operation, peer);
    } catch (error) {
      if (!(error instanceof TalosError)) throw error;
      if (error.kind === "other-ca") return { state: "foreign" };
      if (error.transient && operation.environment.now() - start >= GRACE_MS) return { state: "silent" };
      throw error;
    }
  };
  try {
    return await operation.until(`${label(peer)} to answer`, attempt);
  } catch (error) {
    if (error instanceof TimedOut && error.cause instanceof TalosError && error.cause.transient)
      return { state: "silent" };
    throw error;
  }
}
