import type { KubernetesClient } from "../../clients/kubernetes/client";
import { hasStatus, isTransient } from "../../clients/kubernetes/error";
import { messageOf } from "../../core/problem";
import type { CertificateSigningRequest, Node } from "../../clients/kubernetes/objects";
import { inParallel } from "../../clients/kubernetes/wait";
import type { CloudConfig } from "../cloud-config";
import { parseRanges, type Range } from "../decisions/ip";
import type { ControllerSettings } from "../settings";
import { MachineUnavailableError, type TalosReader } from "../talos";

export interface Context {
  readonly client: KubernetesClient;
  readonly settings: ControllerSettings;
  /** There whenever the settings need it. */
  readonly talos?: TalosReader;
  /** The Nodes to act on. Default: all. The others still count as holders of CIDRs, names and addresses. */
  readonly only?: readonly string[];
  /** The cloud config of the last run, if it was another. Initialised Nodes are then brought in line with this one. */
  readonly earlierConfig?: CloudConfig;
  readonly log: (level: "info" | "warning", message: string) => void;
}

/** Each list is the whole collection as it was at one moment. */
export interface View {
  readonly nodes: readonly Node[];
  readonly csrs: readonly CertificateSigningRequest[];
}

/** What keeps an object from being as it should. */
export interface Trouble {
  readonly message: string;
  /** `transient` may pass by itself, `lasting` needs someone, and a `notice` fails no run. */
  readonly kind: "transient" | "lasting" | "notice";
}

export interface Round {
  /** Whether another round, on a new view, may have more to do at once. */
  progressed: boolean;
  readonly troubles: Trouble[];
}

/** Does what the view calls for. It keeps nothing that a restart would miss. */
export type Controller = (view: View, signal: AbortSignal) => Promise<Round>;

export const newRound = (): Round => ({ progressed: false, troubles: [] });

export function isInScope({ only }: Context, nodeName: string): boolean {
  return only?.includes(nodeName) ?? true;
}

export function troubleOf(error: unknown, subject?: string): Trouble {
  const kind = isTransient(error) || error instanceof MachineUnavailableError ? "transient" : "lasting";
  return { kind, message: (subject ? `${subject}: ` : "") + messageOf(error) };
}

/** Works on each item. One's failure becomes a trouble of the round, and stops no other. */
export function forEach<T>(
  round: Round,
  items: readonly T[],
  subjectOf: (item: T) => string,
  work: (item: T) => Promise<void>,
): Promise<void> {
  return inParallel(items, (item) =>
    work(item).catch((error: unknown) => void round.troubles.push(troubleOf(error, subjectOf(item)))),
  );
}

export const nodeSubject = ({ metadata }: Node): string => `Node ${metadata.name}`;

/** Those that the settings name, and those that the API server reports, if it is new enough and lets us ask. */
export async function serviceRanges({ client, settings }: Context, signal: AbortSignal): Promise<Range[]> {
  const path = "/apis/networking.k8s.io/v1/servicecidrs";
  try {
    const { items } = await client.list<{ spec: { cidrs: string[] } }>(path, { signal });
    return [...settings.serviceRanges, ...parseRanges(items.flatMap(({ spec }) => spec.cidrs))];
  } catch (error) {
    if (hasStatus(error, 403, 404)) return [...settings.serviceRanges];
    throw error;
  }
}
