// Reads a machine's disks and links, whether it is blank or configured.
import { waitUntil } from "../clients/kubernetes/wait";
import {
  type Credentials,
  type DiskSpec,
  type Link,
  probe,
  TalosClient,
  TalosError,
  type Target,
} from "../clients/talos";
import { mistakeIn } from "../config/validate/cel";
import { NEWEST_TALOS } from "../core/version";
import { ConfigError } from "../core/problem";
import { matchesDisk } from "../plan/hardware";

export interface HardwareTarget extends Target {
  /** Pins the certificate of a machine in maintenance mode. */
  readonly fingerprint?: string;
}

/** A disk as Talos describes it. Before Talos 1.8 only some fields are filled. */
export interface MachineDisk extends DiskSpec {
  /** Whether Talos is installed on it. */
  readonly systemDisk: boolean;
}

export interface MachineLink extends Link {
  /** With their prefix lengths. */
  readonly addresses: string[];
}

/** The machine has a config, and there are no credentials with which to ask it. */
export class NeedsCredentialsError extends Error {}

/** Repeats `ask` while the machine cannot be reached, as while it boots. */
export async function onceItAnswers<T>(timeoutMs: number, ask: () => Promise<T>): Promise<T> {
  let answer!: T;
  await waitUntil("The machine did not answer", { timeoutMs }, async () => {
    try {
      answer = await ask();
      return undefined;
    } catch (error) {
      if (error instanceof TalosError && ["unreachable", "timeout", "cut"].includes(error.kind)) return error.message;
      throw error;
    }
  });
  return answer;
}

/** Asks a machine in maintenance mode without credentials, and any other with them. */
export async function askMachine<T>(
  target: HardwareTarget,
  credentials: Credentials | undefined,
  read: (client: TalosClient) => Promise<T>,
): Promise<T> {
  // An endpoint forwards only to configured machines.
  const seen = target.endpoint === undefined ? await probe(target.node) : undefined;
  if (seen?.state === "down") throw seen.error;
  const isBlank = seen?.state === "maintenance";
  if (!isBlank && !credentials) throw new NeedsCredentialsError(`node ${target.node} is not in maintenance mode`);
  const client = isBlank ? TalosClient.maintenance(target) : TalosClient.connect(target, credentials!);
  return read(client).finally(() => client.close());
}

/** In the order in which a disk selector tries them. */
export async function readDisks(client: TalosClient): Promise<MachineDisk[]> {
  const [disks, system] = await Promise.all([client.blockDisks(), client.systemDisk()]);
  if (disks) return disks.map(({ id, ...disk }) => ({ ...disk, systemDisk: disk.devPath === system?.devPath }));
  return (await client.disks()).map(({ deviceName, type, ...disk }) => ({
    ...UNDESCRIBED,
    ...disk,
    devPath: deviceName,
    rotational: type === "HDD",
    cdrom: type === "CD",
    transport: type === "NVME" ? "nvme" : type === "SD" ? "mmc" : "",
  }));
}

/** The filter for a CEL disk selector. A mistake in it is thrown at once, before any machine is asked. */
export function selectDisks(selector: string | undefined): (disks: MachineDisk[]) => MachineDisk[] {
  if (selector === undefined) return (disks) => disks;
  const refuse = (message: string, fix?: string) => new ConfigError([{ path: "selector", message, fix }]);
  const mistake = mistakeIn(selector, "disk", NEWEST_TALOS);
  if (mistake) throw refuse(`invalid CEL expression: ${mistake.message}`, mistake.fix);
  return (disks) =>
    disks.filter(({ systemDisk, ...disk }) => {
      const matches = matchesDisk(selector, disk, { isSystemDisk: systemDisk });
      if (matches === undefined) throw refuse(`cannot be evaluated for ${disk.devPath}`);
      return matches;
    });
}

export async function readLinks(client: TalosClient): Promise<MachineLink[]> {
  const [links, addresses] = await Promise.all([client.links(), client.addressStatuses()]);
  return links.map((link) => ({
    ...link,
    addresses: addresses.filter(({ linkName }) => linkName === link.name).map(({ address }) => address),
  }));
}

/** What the older call says nothing of. */
const UNDESCRIBED = {
  prettySize: "",
  ioSize: 0,
  sectorSize: 0,
  modalias: "",
  uuid: "",
  firmwareVersion: "",
  busPath: "",
  subSystem: "",
  secondaryDisks: [],
  symlinks: [],
};
