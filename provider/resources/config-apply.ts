// ConfigApply keeps one machine on its config and its release.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { readView, Secrecy } from "../config/redact";
import { messageOf } from "../core/problem";
import { described, oneOf, textThat, withDefault, withDefaultNote, anything } from "../core/shape";
import { hasUnknown, isUnknown, UNKNOWN } from "../core/unknown";
import { pick } from "../core/value";
import { tryParseVersion } from "../core/version";
import { type Access, accessOf } from "../operations/access";
import { changeMachine, type MachineState, type Observed } from "../operations/change-machine";
import { readConfig } from "../operations/look";
import { Operation, REFRESH_TIMEOUT } from "../operations/operation";
import { refresh } from "../operations/refresh";
import { removeOwnMachine, retire } from "../operations/retire";
import type { GuardedChange } from "../plan/allow-changes";
import { imagesOf, oldestApiServer } from "../plan/components";
import { isInit } from "../plan/guards";
import type { InstallerChoice } from "../plan/installer";
import { asksForChange, planMachine } from "../plan/machine";
import { APPLY_MODES, type MachineInputs, type Membership } from "../plan/machine-inputs";
import { isReplaced, isSameAddress, type Peer, usesKubernetes } from "../plan/peer";
import { asPossible, type Plan, planOf, refuseUnplanned, stepOf } from "../plan/plan";
import { type DeletionOptions, drainsBeforeReset, isProtected, oldMachineOf, planRemoval } from "../plan/removal";
import type { Rotating } from "../plan/rotation-guard";
import { type Sight, UNREAD } from "../plan/sight";
import { address, type Arguments, MACHINE_POLICY_FIELDS, secretsField, someText } from "./arguments";
import { checkAgainstMachine } from "./against-machine";
import { forecastDrain } from "./drain-forecast";
import { type CheckContext, PartialFailure } from "./lifecycle";
import { lockable } from "./lockable";
import { discreetly, operate, type Reach, sightOf, sightsOf } from "./reach";

/** Which machine a resource means. */
export const MACHINE_FIELDS = {
  node: described("The machine, as host or host:port. After a change, the same machine must answer there.", address),
  endpoint: described(
    "A control plane that forwards to the machine once that is configured.",
    withDefaultNote("the machine is dialled directly", address),
  ),
  firstContact: described(
    "Where to dial the machine in maintenance mode, when node is private or is set by the config.",
    withDefaultNote("node", address),
  ),
  fingerprint: described(
    "The fingerprint that the machine's console shows in maintenance mode.",
    withDefaultNote(
      "first contact is not verified",
      textThat(
        (text) => /^[A-Za-z\d+/]{43}=$/.test(text.trim()),
        "the 44 characters of base64 that the machine's console shows",
      ),
    ),
  ),
  machineId: described(
    "A new value, such as a new VM's id, says that the machine is new and may be blank. Default: none.",
    someText,
  ),
};

export const CONFIG_APPLY_ARGUMENTS: Arguments = {
  fields: {
    secrets: secretsField,
    configuration: described("The MachineConfiguration to apply.", anything),
    ...MACHINE_FIELDS,
    mode: described("How a configured machine takes a change.", withDefault("auto", oneOf(...APPLY_MODES))),
    ...MACHINE_POLICY_FIELDS,
  },
  required: ["secrets", "configuration", "node"],
};

export interface MachineRun extends Omit<Reach, "access"> {
  /** In place of the input `access`, while a part of that is unknown. */
  readonly partialAccess?: Access;
  readonly text: string;
  /** `organization/project/stack`. */
  readonly stack: string;
  readonly choice: InstallerChoice;
  readonly allowChanges: readonly GuardedChange[];
  /** The other control planes that the program knows of, those that it has just dropped among them. */
  readonly peers: readonly Peer[];
  /** The version of the oldest API server, once the resources before this one are done. Default: ask `peers`. */
  readonly apiServer?: string;
  readonly roll?: Roll;
  readonly rotating?: Rotating;
}

/** What a Cluster adds to each of its machines for one run. */
export interface Roll extends Membership, DeletionOptions {
  /** The Claim's id. A machine of another stack's cluster has none, and is its own owner. */
  readonly owner?: string;
  /** How long the machine must stay healthy after a change, in seconds. */
  readonly settle: number;
  /** The canonical addresses of all nodes, with spaces between. Only for a node with a `machineId`. */
  readonly addresses?: string;
}

export const configApply = lockable<MachineRun>({
  check(olds, news, context) {
    const access = context.transient.partialAccess ?? accessOf(news);
    return discreetly(access, () => check(olds, news, { ...context, transient: { ...context.transient, access } }));
  },

  diff: (olds, news) =>
    olds.lost === true || olds.unfinished === true || !isDeepStrictEqual(lasting(olds), lasting(news)),

  async apply(olds, news, context) {
    const { transient: run, plan } = context;
    const isInDoubt = !olds || olds.lost || olds.unfinished || isReplaced(olds, news) || asksForChange(olds, news);
    // Other changes only go into the state, so that a dead machine's timeout or `onDestroy` can still be changed.
    if (!isInDoubt && plan.steps.length === 0)
      return { ...news, ...observedOf(olds), ...(!news.awaitingBoot && NOT_PENDING) };
    const { roll } = run;
    let progress: MachineState | undefined;
    try {
      const observed = await operate(olds, { ...context, transient: { ...run, access: accessOf(news) } }, (operation) =>
        changeMachine(operation, {
          stored: olds,
          wanted: news,
          text: run.text,
          owner: { stack: run.stack, owner: news.owner ?? "" },
          shown: plan,
          question: questionOf(olds, news, run),
          peers: run.peers,
          cluster: roll,
          retire:
            roll && !roll.retain
              ? (old) =>
                  retire(
                    operation,
                    { ...old, reset: news.reset },
                    {
                      ...roll,
                      peers: run.peers,
                      wipes: wipesReplaced(old, news),
                      owners: [old.owner, roll.owner ?? old.owner],
                      isReassigned: isReassigned(old, news, roll),
                      beforeStep: (action) => refuseUnplanned([stepOf(action, oldMachineOf(news), action)], plan),
                    },
                  )
              : undefined,
          onProgress: (state) => (progress = state),
        }),
      );
      return { ...news, ...observed };
    } catch (error) {
      throw progress ? new PartialFailure(messageOf(error), progress) : error;
    }
  },

  async read(stored, session) {
    const outputs = await refresh(session, stored);
    return { inputs: inputsOf(outputs), outputs };
  },

  async delete(stored, session) {
    if (stored.claimed || (stored.onDestroy !== "reset" && stored.owner === undefined)) return;
    const timeout = stored.onDestroy === "reset" ? stored.timeout : Math.min(stored.timeout, REFRESH_TIMEOUT);
    await Operation.run(session, accessOf(stored), timeout, (operation) => removeOwnMachine(operation, stored));
  },
});

async function check(olds: MachineInputs | undefined, news: MachineInputs, context: CheckContext<MachineRun & Reach>) {
  const { transient: run, isPreview } = context;
  const { roll, access } = run;
  const seen = await find(olds, news, context);
  const stored = olds && (!isReplaced(olds, news) || isOnlyNamed(olds, news, seen)) ? olds : undefined;
  const owner = roll?.owner ?? olds?.owner ?? (isPreview ? UNKNOWN : randomUUID());
  const asksOfApiServers = run.apiServer === undefined && stored?.digest !== news.digest;
  const sights = asksOfApiServers || isInit(readView(news.view)) ? await sightsOf(context, run.peers) : [];
  const peers = sights.filter((peer) => peer.state === "configured");
  const planned = planMachine({
    ...questionOf(olds, news, run),
    seen,
    stored,
    wanted: news,
    config: () => readConfig(undefined, run.text, news.osVersion),
    claimant: { stack: run.stack, owner },
    apiServer: tryParseVersion(run.apiServer) ?? oldestApiServer(peers.map(({ active }) => imagesOf(active))),
    clusterHasEtcd: peers.some((peer) => peer.hasEtcdData),
    hashKey: access.hashKey,
    secrecy: Secrecy.fromStored(access.secrecy),
  });
  const retiring = olds && !stored && roll ? await planRetirement(olds, news, seen, context) : planOf();
  const steps = [...retiring.steps, ...planned.steps];
  const losses = [...retiring.warnings, ...(await forecastDrain(context, roll, seen, planned.steps))];
  const misfits = planned.steps.length > 0 ? await checkAgainstMachine(context, news, run.text, seen) : [];

  // State of format 1 gets its owner with the machine's next change, and until then is deleted in the lone way.
  const isOwned =
    !stored ||
    stored.owner !== undefined ||
    steps.length > 0 ||
    (seen.state === "configured" && seen.mark !== undefined);
  const claimed = (isOwned && roll?.owner !== undefined) || undefined;
  const inputs = { ...news, awaitingBoot: planned.awaitingBoot, owner: isOwned ? owner : undefined, claimed };
  const isUnseen = seen.state === "unread" || seen.state === "silent";
  const isBlind = hasUnknown([
    news.digest,
    news.installer,
    news.node,
    news.endpoint,
    news.firstContact,
    news.machineId,
  ]);
  return {
    inputs: claimed ? { ...inputs, cluster: undefined } : inputs,
    plan: { ...planned, steps, warnings: [...planned.warnings, ...misfits, ...losses] },
    isForecast: stored ? isBlind : isUnseen || (isBlind && seen.state !== "blank") || hasUnknown(news.installer),
  };
}

async function find(
  olds: MachineInputs | undefined,
  news: MachineInputs,
  context: CheckContext<Reach>,
): Promise<Sight> {
  // The VM that has the address now is about to be replaced.
  if (isUnknown(news.machineId)) return UNREAD;
  const seen = await sightOf(context, news);
  if (olds && isReplaced(olds, news)) return seen.state === "foreign" ? UNREAD : seen;
  // When the new config is what gives the machine its new address, the machine is still at the old one.
  const mayMove = olds && seen.state === "silent" && !isSameAddress(olds, news) && olds.digest !== news.digest;
  const atOld = mayMove ? await sightOf(context, olds) : undefined;
  return atOld?.state === "configured" ? atOld : seen;
}

/** The program gives a `machineId` for the first time, to the machine that it had. */
function isOnlyNamed(olds: MachineInputs, news: MachineInputs, seen: Sight): boolean {
  if (olds.machineId !== undefined || seen.state !== "configured" || !isSameAddress(olds, news)) return false;
  return seen.mark !== undefined || (olds.owner === undefined && seen.activeDigest === olds.digest);
}

function questionOf(
  olds: MachineInputs | undefined,
  news: MachineInputs,
  { choice, allowChanges, roll, rotating }: MachineRun,
) {
  const hasNewSecrets = olds && !isUnknown(news.access) && accessOf(olds).hashKey !== accessOf(news).hashKey;
  const skipsDrain = roll?.drain === false;
  return {
    choice,
    allowChanges,
    drains: usesKubernetes(roll?.health) && !skipsDrain,
    skipsDrain,
    hasNewSecrets,
    rotating,
  };
}

const wipesReplaced = (old: MachineInputs, news: MachineInputs) =>
  old.onDestroy === "reset" && news.onDestroy === "reset";

/** Another node of the program has the old machine's address. */
const isReassigned = (old: Peer, news: Peer, { addresses = "" }: Roll) =>
  !isSameAddress(old, news) && addresses.split(" ").some((node) => isSameAddress(old, { node }));

async function planRetirement(
  olds: MachineInputs,
  news: MachineInputs,
  seen: Sight,
  context: CheckContext<MachineRun & Reach>,
): Promise<Plan> {
  const roll = context.transient.roll!;
  const wipes = wipesReplaced(olds, news);
  if (roll.retain || !(wipes || olds.controlPlane)) return planOf();
  if (roll.protect) throw isProtected(olds, "replaced");
  const isInPlace = isSameAddress(olds, news) || isReassigned(olds, news, roll);
  const old: Sight = isInPlace ? { state: "foreign" } : await sightOf(context, olds);
  const steps = planRemoval(
    { name: oldMachineOf(news), controlPlane: olds.controlPlane },
    old,
    wipes,
    drainsBeforeReset(roll, news.reset),
  );
  // What answers under the new id may be the old machine itself.
  const mayBeSame =
    seen.state === "configured" &&
    (old.state === "configured" ? old.identity.nodeId === seen.identity.nodeId : seen.mark);
  if (mayBeSame) return planOf({ steps: steps.map(asPossible) });
  return planOf({ steps, warnings: await forecastDrain(context, roll, old, steps) });
}

const NOT_PENDING = { pending: false, stagedInBoot: undefined };

/** What a refresh or a delete works from. The other inputs matter only to a change, which brings them along. */
function lasting(inputs: MachineInputs) {
  return {
    ...pick(inputs, "name", "node", "endpoint", "firstContact", "machineId", "access"),
    ...pick(inputs, "osVersion", "installer", "view", "digest"),
    ...pick(inputs, "onDestroy", "reset", "timeout", "cluster", "owner", "claimed"),
    isPending: inputs.awaitingBoot !== undefined,
  };
}

function inputsOf(state: MachineState): MachineInputs {
  const { identity, runningVersion, pending, stagedInBoot, foundConfigured, lost, unfinished, ...inputs } = state;
  return inputs;
}

function observedOf({ identity, runningVersion, pending, stagedInBoot, foundConfigured }: MachineState): Observed {
  return { identity, runningVersion, pending, stagedInBoot, foundConfigured };
}
