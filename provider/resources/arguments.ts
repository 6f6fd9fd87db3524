// The arguments that several kinds of resource share, and the reading of any kind's.
import { tryParseAddress } from "../config/api-address";
import { ConfigError, formatPath, type ProblemFields } from "../core/problem";
import * as shape from "../core/shape";
import { described, type Fields, type Shape, textThat, withDefault, withDefaultNote } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { GUARDED_CHANGES, type GuardedChange } from "../plan/allow-changes";
import { DESTROY_POLICIES, type MachineInputs, REBOOT_MODES, REBOOT_POLICIES } from "../plan/machine-inputs";
import { HEALTH_LEVELS, type Peer } from "../plan/peer";

/** A resource's arguments. Plugin schemas and the reference are made from this too. */
export interface Arguments {
  readonly fields: Fields;
  readonly required: readonly string[];
}

/**
 * The arguments with their defaults filled in, and durations in seconds. Throws all that is wrong with them: a
 * JavaScript program has had no compiler look at them. An unknown value passes every check.
 */
export function readArguments<T>(values: Readonly<Record<string, unknown>>, { fields, required }: Arguments): T {
  const problems: ProblemFields[] = [];
  const report: shape.Reader["report"] = (path, message, fix) =>
    problems.push({ path: formatPath(path), message, fix });
  // `secrets` is resolved before the rest, and is not among the values.
  const whole = shape.object(fields, ...required.filter((key) => key !== "secrets"));
  const result = shape.conform(values, whole, [], { report });
  if (problems.length > 0) throw new ConfigError(problems);
  return result as T;
}

export const someText = textThat((text) => text !== "", "text with at least one character");

export const someOf = (item: Shape): Shape => ({ type: "list", item, isNeverEmpty: true });

export const address = textThat((text) => tryParseAddress(text) !== undefined, "a host or host:port");

export const httpsUrl = textThat((text) => URL.parse(text)?.protocol === "https:", "a URL that starts with https://");

export const secretsField = described("The cluster's secrets: a ClusterSecrets, or its text.", {
  ...shape.anything,
  secret: true,
});

export const nodeAddress = shape.either(
  address,
  shape.object(
    {
      node: described("The machine, as host or host:port.", address),
      endpoint: described(
        "A control plane that forwards to it.",
        withDefaultNote("the machine is dialled directly", address),
      ),
    },
    "node",
  ),
);

export type NodeAddressValue = string | { readonly node: string; readonly endpoint?: string };

/** Each machine is named by its address, and an unknown list is one unknown machine. */
export function peersOf(list: readonly NodeAddressValue[] | string = []): Peer[] {
  if (isUnknown(list)) return [{ name: UNKNOWN, node: UNKNOWN }];
  return (list as readonly NodeAddressValue[]).map((each) =>
    typeof each === "string" ? { name: each, node: each } : { name: each.node, ...each },
  );
}

export const healthLevel = withDefault("kubernetes-api", shape.oneOf(...HEALTH_LEVELS));

export const timeoutField = described(
  "The limit of each wait, such as for a machine to answer, to reboot, to drain or to be healthy.",
  withDefaultNote('the resource option customTimeouts, else "10m"', shape.duration()),
);

export const offlinePreviewField = described(
  "Makes a preview read no machine, and plan from the state alone.",
  withDefault(false, shape.flag),
);

export const allowChangesField = described(
  "Changes that can break a running cluster, and that are refused unless they are named here.",
  withDefault([], shape.listOf(shape.oneOf(...GUARDED_CHANGES))),
);

/** What a ConfigApply and a Cluster both take. */
export const MACHINE_POLICY_FIELDS = {
  onReboot: described(
    "What to do with a change that needs a boot. fail also refuses upgrades.",
    withDefaultNote("as Talos does, which from 1.14 never reboots", shape.oneOf(...REBOOT_POLICIES)),
  ),
  tryNetworkChanges: described(
    "Tries a change to links, routes or the firewall, and keeps it only if the machine still answers.",
    withDefault(true, shape.flag),
  ),
  tryTimeout: described(
    "When Talos rolls back a tried change that was not confirmed.",
    withDefault("60s", shape.duration()),
  ),
  onDestroy: described(
    "reset wipes a machine that leaves the program back to maintenance mode. leave only forgets it.",
    withDefault("leave", shape.oneOf(...DESTROY_POLICIES)),
  ),
  reset: described(
    "How a machine is wiped under onDestroy reset.",
    withDefaultNote(
      "the defaults of its fields",
      shape.object({
        graceful: described(
          "With false, the Node is not drained first. A control plane leaves etcd in either case.",
          withDefaultNote("true", shape.flag),
        ),
        reboot: described(
          "With false, the machine powers off after the wipe.",
          withDefaultNote("true, unless its platform would hand it its config again", shape.flag),
        ),
      }),
    ),
  ),
  rebootMode: described(
    "powercycle reboots through the firmware, where Talos would otherwise use kexec.",
    withDefaultNote('"default"', shape.oneOf(...REBOOT_MODES)),
  ),
  timeout: timeoutField,
  allowChanges: allowChangesField,
  offlinePreview: offlinePreviewField,
} satisfies Fields;

export interface MachinePolicy extends Pick<
  MachineInputs,
  "onReboot" | "tryNetworkChanges" | "tryTimeout" | "onDestroy" | "reset" | "rebootMode"
> {
  readonly timeout?: number;
  readonly allowChanges: readonly GuardedChange[];
  readonly offlinePreview: boolean;
}
