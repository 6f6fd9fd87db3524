// A Cluster's Claim is made first and deleted last, and depends on no VM. Its id is the owner in the machines' marks,
// it keeps a second copy of the secrets, and its delete is the end of the whole Cluster.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { accessOf } from "../operations/access";
import { inBatches } from "../operations/in-batches";
import { awaitSighting } from "../operations/look";
import { Marker } from "../operations/marks";
import { Operation, REFRESH_TIMEOUT } from "../operations/operation";
import { letGo, refuseAfterFailure } from "../operations/retire";
import { wipeAll } from "../operations/teardown";
import { parseSecrets } from "../pki";
import { bundleId } from "../pki/bundle-id";
import { descendsFrom } from "../pki/rotation";
import { type GuardedChange, refuseUnlessAllowed } from "../plan/allow-changes";
import { refuseOtherRole, refuseTakeOver, trustsOtherCa } from "../plan/guards";
import { isLocked, refuseLosingLocked } from "../plan/lock";
import { howToRestoreSecrets } from "../plan/lost-secrets";
import type { DestroyPolicy } from "../plan/machine-inputs";
import { canonicalAddress, isReplaced, isSameAddress } from "../plan/peer";
import { planOf, stepOf } from "../plan/plan";
import type { BackupTarget } from "../plan/recovery";
import type { RosterEntry } from "../plan/removal";
import type { CheckContext, Lifecycle } from "./lifecycle";
import { discreetly, operate, type Reach, sightsOf, surveyCluster } from "./reach";

export interface ClaimInputs {
  readonly machines: readonly RosterEntry[];
  /** Machines that the program has dropped, and that still carried our mark when last seen. `check` sets it. Secret. */
  readonly former: readonly RosterEntry[];
  /** The machines that it had when a rotation last changed the secrets. `check` sets it. Secret. */
  readonly holders?: readonly RosterEntry[];
  readonly onDestroy: DestroyPolicy;
  /** In seconds. */
  readonly timeout: number;
  /** The secrets.yaml. Secret. */
  readonly bundle: string;
  /** An `Access` as JSON. Secret. */
  readonly access: string;
  /** The machines are workers of another stack's cluster. Each then owns its mark, and removes its own machine. */
  readonly external?: boolean;
  /** Only where the delete wipes machines. */
  readonly backup?: BackupTarget;
  /** `check` sets it. */
  readonly owner?: string;
}

export interface ClaimRun extends Reach {
  readonly stack: string;
  readonly allowChanges: readonly GuardedChange[];
}

export const claim: Lifecycle<ClaimInputs, ClaimInputs, ClaimRun> = {
  check: (olds, news, context) => discreetly(context.transient.access, () => check(olds, news, context)),

  diff: ({ former: _old, ...olds }, { former: _new, ...news }) => !isDeepStrictEqual(olds, news),

  async apply(olds, news, context) {
    const { session, transient, plan } = context;
    if (!olds) for (const { node } of news.machines) session.spared.add(canonicalAddress(node));
    const taken = news.machines.filter(({ name }) => plan.steps.some(({ node }) => node === name));
    if (taken.length === 0) return news;
    await operate(olds, context, (operation) =>
      inBatches(taken, async (machine) => {
        const seen = await awaitSighting(operation, machine);
        if (seen.mark?.stack === transient.stack)
          await new Marker(operation, seen, { stack: transient.stack, owner: news.owner! }).write(machine);
      }),
    );
    return news;
  },

  read(stored, session) {
    const { hashKey, ca, otherCas } = accessOf(stored);
    if (otherCas) session.claimedCas.set(hashKey, { ca, otherCas });
    return Promise.resolve({ inputs: stored, outputs: stored });
  },

  async delete(stored, session) {
    if (stored.external) return;
    const machines = [...stored.former, ...stored.machines].filter(({ locked }) => !locked);
    const wiped = stored.onDestroy === "reset" ? machines.filter(({ retain }) => !retain) : [];
    const left = machines.filter((machine) => !wiped.includes(machine));
    refuseAfterFailure({ session }, "the Cluster was not deleted");
    await Operation.run(session, accessOf(stored), stored.timeout, (operation) =>
      wipeAll(operation, wiped, stored.owner!, stored.backup),
    );
    await Operation.run(session, accessOf(stored), Math.min(stored.timeout, REFRESH_TIMEOUT), (operation) =>
      inBatches(left, (machine) => letGo(operation, machine, [stored.owner])),
    );
  },
};

async function check(olds: ClaimInputs | undefined, news: ClaimInputs, context: CheckContext<ClaimRun>) {
  const { stack, allowChanges, secretsAreNew } = context.transient;
  if (olds && (isUnknown(news.bundle) ? secretsAreNew : !followsOn(news.bundle, olds.bundle)))
    refuseOtherSecrets(olds.bundle, allowChanges);
  refuseLosingLocked(olds?.machines ?? [], news.machines);
  const owner = olds?.owner ?? (context.isPreview ? UNKNOWN : randomUUID());
  const sights = await surveyCluster(context, news.machines);
  const steps = news.machines.flatMap((machine, index) => {
    const seen = sights[index]!;
    const before = olds?.machines.find(({ name }) => name === machine.name);
    if (machine.locked) {
      // The delete of the Claim that the mark names would take the machine for its own.
      const isMoved =
        !news.external && seen.state === "configured" && seen.mark?.stack === stack && seen.mark.owner !== owner;
      if (isMoved) throw isLocked(machine, "moved to another Cluster");
      return [];
    }
    // The VM that has the address now is on its way out.
    if (isUnknown(machine.machineId) || (before && isReplaced(before, machine) && seen.state === "foreign")) return [];
    if (seen.state === "foreign") throw trustsOtherCa(machine);
    if (seen.state !== "configured") return [];
    refuseOtherRole(machine, seen);
    if (news.external) return [];
    refuseTakeOver(machine, seen, { stack, owner }, allowChanges);
    const isRenamed = seen.mark?.stack === stack && seen.mark.owner !== owner;
    return isRenamed
      ? [stepOf("claim", machine.name, "be marked as this stack's, and keep the config that it has")]
      : [];
  });
  const former = await formerOf(olds, news, owner, context);
  const isRotating = olds && olds.bundle !== news.bundle;
  const holders = news.holders && (isRotating ? [...olds.former, ...olds.machines] : (olds?.holders ?? []));
  return { inputs: { ...news, owner, former, holders }, plan: planOf({ steps }) };
}

/** If a scale-down fails and the Cluster is then destroyed, the dropped machines must still be wiped. */
async function formerOf(olds: ClaimInputs | undefined, news: ClaimInputs, owner: string, context: CheckContext<Reach>) {
  const isDropped = (old: RosterEntry) => !news.machines.some((machine) => isSameAddress(machine, old));
  const earlier = (olds?.former ?? []).filter(isDropped);
  const sights = await sightsOf(context, earlier);
  const stillOurs = earlier.filter((_, index) => {
    const seen = sights[index]!;
    return seen.state === "unread" || (seen.state === "configured" && seen.mark?.owner === owner);
  });
  return news.onDestroy === "reset" ? [...stillOurs, ...(olds?.machines ?? []).filter(isDropped)] : [];
}

const followsOn = (later: string, earlier: string) =>
  later === earlier || descendsFrom(parseSecrets(later), parseSecrets(earlier));

function refuseOtherSecrets(stored: string, allowed: readonly GuardedChange[]): void {
  const message =
    "the Cluster is given other secrets than its machines were configured with. The old ones are still in the state";
  const otherwise = howToRestoreSecrets(bundleId(stored));
  refuseUnlessAllowed([{ change: "certificateAuthorities", message, otherwise }], allowed);
}
