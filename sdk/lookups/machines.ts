// What machines say of themselves.
import * as pulumi from "@pulumi/pulumi";
import { hashKeyOf, Secrecy } from "../../provider/config/redact";
import { ConfigError } from "../../provider/core/problem";
import {
  described,
  duration,
  type Fields,
  flag,
  listOf,
  object,
  type Shape,
  text,
  withDefault,
  withDefaultNote,
} from "../../provider/core/shape";
import { realEnvironment } from "../../provider/operations/environment";
import {
  askMachine,
  type MachineDisk,
  NeedsCredentialsError,
  onceItAnswers,
  readDisks,
  selectDisks,
} from "../../provider/operations/hardware";
import { healthProblem } from "../../provider/operations/health";
import { Operation } from "../../provider/operations/operation";
import { Session } from "../../provider/operations/session";
import { decodeKeyPair, parseSecrets } from "../../provider/pki";
import type { HealthLevel } from "../../provider/plan/peer";
import { address, healthLevel, nodeAddress, peersOf, someOf, someText } from "../../provider/resources/arguments";
import type { Duration, InputsOf, NodeAddress } from "../inputs/types";
import { ClusterSecrets, type SecretsInput } from "../resources/cluster-secrets";
import { look, lookOutput, type Lookup, type LookupOutputOptions } from "./lookup";

export interface GetDisksArgs {
  /** The machine, as `host` or `host:port`. */
  readonly node: string;
  /** The text of the cluster's secrets. A machine in maintenance mode needs none. Default: none. */
  readonly secrets?: string;
  /** A control plane that forwards to a configured machine. Default: the machine is dialled directly. */
  readonly endpoint?: string;
  /** Pins the certificate of a machine in maintenance mode. Default: it is not checked. */
  readonly fingerprint?: string;
  /** A CEL expression, such as `disk.transport == 'nvme' && disk.size > 100u * GB`. Default: every disk. */
  readonly selector?: string;
  /** How long to wait for a machine that does not answer. Default: `"2m"`. */
  readonly timeout?: Duration;
}

export interface GetDisksResult {
  /** In the order in which Talos tries them. */
  readonly disks: MachineDisk[];
}

export interface GetHealthArgs {
  /** The text of the cluster's secrets. */
  readonly secrets: string;
  /** The control planes to judge. */
  readonly controlPlanes: readonly NodeAddress[];
  /** The workers to judge. Default: none. */
  readonly workers?: readonly NodeAddress[];
  /** What must be well. Default: `kubernetes-api`, which needs no CNI. */
  readonly level?: HealthLevel;
  /** How long to wait for health. Default: `"10s"`. */
  readonly timeout?: Duration;
}

export interface GetHealthResult {
  readonly healthy: boolean;
  /** What is wrong, by node. Empty for a healthy cluster. */
  readonly problem: string;
}

/** The Output forms also take a `ClusterSecrets`. */
export type GetDisksOutputArgs = InputsOf<Omit<GetDisksArgs, "secrets">> & {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. Default: none, which will do in maintenance mode. */
  readonly secrets?: SecretsInput;
};
export type GetHealthOutputArgs = InputsOf<Omit<GetHealthArgs, "secrets">> & {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
};

const secrets = described("The text of the cluster's secrets.", { ...someText, secret: true });
const whole: Shape = { type: "integer" };
const fieldsOf = (shape: Shape, descriptions: Record<string, string>): Fields =>
  Object.fromEntries(Object.entries(descriptions).map(([key, description]) => [key, described(description, shape)]));

const DISK_FIELDS = {
  ...fieldsOf(text, {
    devPath: "Such as /dev/sda.",
    prettySize: "Such as 500 GB.",
    model: "The model's name.",
    serial: "The serial number.",
    modalias: "The alias by which Linux finds its driver.",
    wwid: "The world-wide identifier.",
    uuid: "The device's UUID.",
    firmwareVersion: "The firmware's version.",
    busPath: "Its place on the machine's buses.",
    subSystem: "Its class in sysfs.",
    transport: "Such as nvme or virtio.",
  }),
  ...fieldsOf(whole, { size: "In bytes.", ioSize: "The best size of a request, in bytes.", sectorSize: "In bytes." }),
  ...fieldsOf(flag, {
    readonly: "Whether it cannot be written to.",
    cdrom: "Whether it is a CD-ROM.",
    rotational: "Whether it spins.",
    systemDisk: "Whether Talos is installed on it.",
  }),
  ...fieldsOf(listOf(text), {
    secondaryDisks: "The disks that it is made of.",
    symlinks: "Its other paths, such as those in /dev/disk/by-id.",
  }),
};

/** A look-up runs in the program, and prints nothing. */
const environment = () => realEnvironment({ say: () => undefined, isCancelled: () => false });

export const disksLookup: Lookup<GetDisksArgs & { timeout: number }, GetDisksResult> = {
  name: "getDisks",
  description: "The disks of a machine, in maintenance mode too.",
  args: object(
    {
      node: described("The machine, as host or host:port.", address),
      secrets: withDefaultNote("none, which will do in maintenance mode", secrets),
      endpoint: described(
        "A control plane that forwards to a configured machine. Default: the machine is dialled directly.",
        address,
      ),
      fingerprint: described(
        "Pins the certificate of a machine in maintenance mode. Default: it is not checked.",
        someText,
      ),
      selector: described("A CEL expression that a disk must match. Default: every disk.", someText),
      timeout: described("How long to wait for a machine that does not answer.", withDefault("2m", duration())),
    },
    "node",
  ),
  result: object(
    {
      disks: described(
        "In the order in which Talos tries them.",
        listOf(object(DISK_FIELDS, ...Object.keys(DISK_FIELDS))),
      ),
    },
    "disks",
  ),
  async run({ secrets, selector, timeout, ...target }) {
    const select = selectDisks(selector);
    const osCa = secrets === undefined ? undefined : decodeKeyPair(parseSecrets(secrets).certs.os);
    const credentials = osCa && (await environment().issueCredentials(osCa));
    try {
      return { disks: select(await onceItAnswers(timeout * 1000, () => askMachine(target, credentials, readDisks))) };
    } catch (error) {
      if (!(error instanceof NeedsCredentialsError)) throw error;
      throw new ConfigError([
        { source: { name: this.name }, message: error.message, fix: "give the cluster's secrets" },
      ]);
    }
  },
};

export const healthLookup: Lookup<Required<GetHealthArgs> & { timeout: number }, GetHealthResult> = {
  name: "getHealth",
  description: "Whether a cluster is healthy, and if not, why.",
  args: object(
    {
      secrets,
      controlPlanes: described("The control planes to judge.", someOf(nodeAddress)),
      workers: described("The workers to judge.", withDefault([], listOf(nodeAddress))),
      level: described("What must be well.", healthLevel),
      timeout: described("How long to wait for health.", withDefault("10s", duration())),
    },
    "secrets",
    "controlPlanes",
  ),
  result: object(
    { healthy: described("Whether all is well.", flag), problem: described("What is wrong, or empty.", text) },
    "healthy",
    "problem",
  ),
  async run({ secrets, controlPlanes, workers, level, timeout }) {
    const bundle = parseSecrets(secrets);
    const secrecy = Secrecy.of([{ path: ["secrets"], value: bundle }]).toStored([]);
    const access = { ca: bundle.certs.os, hashKey: hashKeyOf(bundle), secrecy, hidden: [] };
    const cluster = { health: level, controlPlanes: peersOf(controlPlanes) };
    const machines = [
      ...cluster.controlPlanes.map((peer) => ({ ...peer, controlPlane: true })),
      ...peersOf(workers).map((peer) => ({ ...peer, controlPlane: false })),
    ];
    const problem = await Operation.run(new Session(environment()), access, timeout, (operation) =>
      healthProblem(operation, machines, cluster),
    );
    return { healthy: problem === undefined, problem: problem ?? "" };
  },
};

/** The disks of a machine, in maintenance mode too. */
export function getDisks(args: GetDisksArgs): Promise<GetDisksResult> {
  return look(disksLookup, args);
}

/** `getDisks`, with Outputs allowed in its arguments. The cluster's secrets alone do not make the result secret. */
export function getDisksOutput(args: GetDisksOutputArgs, opts?: LookupOutputOptions): pulumi.Output<GetDisksResult> {
  return lookOutput(disksLookup, withSecretsText(args), opts);
}

/** Whether a cluster is healthy, and if not, why. */
export function getHealth(args: GetHealthArgs): Promise<GetHealthResult> {
  return look(healthLookup, args);
}

/** `getHealth`, with Outputs allowed in its arguments. The cluster's secrets alone do not make the result secret. */
export function getHealthOutput(args: GetHealthOutputArgs, opts?: LookupOutputOptions): pulumi.Output<GetHealthResult> {
  return lookOutput(healthLookup, withSecretsText(args), opts);
}

/** The secrets only open the connection. Were a disk's path secret for that, every preview would mask it. */
function withSecretsText(args: { readonly secrets?: SecretsInput }) {
  const source = args.secrets instanceof ClusterSecrets ? args.secrets.text : args.secrets;
  return { ...args, secrets: pulumi.unsecret(pulumi.output(source)) };
}
