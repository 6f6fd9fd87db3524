// What a lock does to a node's ConfigApply: it plans no step, and its state stays as the machine was last left.
import { ConfigError } from "../core/problem";
import { type Access, accessOf } from "../operations/access";
import type { MachineState } from "../operations/change-machine";
import { planLocked, whileLocked } from "../plan/lock";
import type { MachineInputs } from "../plan/machine-inputs";
import { planOf } from "../plan/plan";
import type { Checked, Lifecycle } from "./lifecycle";
import { discreetly } from "./reach";

/** The observations of a machine that has been locked for as long as the program has had it. */
const UNSEEN = { identity: { nodeId: "" }, runningVersion: "", pending: false };

/** For a machine that was never touched, the resource is as good as new. */
const ifTouched = <Stored extends MachineInputs>(stored: Stored | undefined) =>
  stored?.untouched ? undefined : stored;

export function lockable<Run extends { readonly partialAccess?: Access }>(
  unlocked: Required<Lifecycle<MachineInputs, MachineState, Run>>,
): Lifecycle<MachineInputs, MachineState, Run> {
  return {
    async check(stored, news, context) {
      const olds = ifTouched(stored);
      if (!news.locked) return unlocked.check(olds, news, context);
      let owed: Checked<MachineInputs> | ConfigError;
      try {
        owed = await unlocked.check(olds, news, context);
      } catch (error) {
        if (!(error instanceof ConfigError)) throw error;
        owed = error;
      }
      return discreetly(context.transient.partialAccess ?? accessOf(news), () => ({
        inputs: olds ? whileLocked(olds, news) : { ...news, untouched: true },
        plan: planLocked(olds, news, owed instanceof ConfigError ? owed : (owed.plan ?? planOf())),
        isForecast: !(owed instanceof ConfigError) && owed.isForecast,
      }));
    },

    diff(olds, news) {
      if (!news.locked) return olds.locked === true || unlocked.diff(olds, news);
      return !olds.locked || olds.onDestroy !== news.onDestroy || olds.timeout !== news.timeout;
    },

    apply(stored, news, context) {
      const olds = ifTouched(stored);
      if (!news.locked) return unlocked.apply(olds && { ...olds, locked: undefined }, news, context);
      return olds ? whileLocked(olds, news) : { ...news, ...UNSEEN };
    },

    async read(stored, session) {
      if (!stored.untouched) return unlocked.read(stored, session);
      const { identity, runningVersion, pending, ...inputs } = stored;
      return { inputs, outputs: stored };
    },

    delete: (stored, session) => (stored.locked ? undefined : unlocked.delete(stored, session)),
  };
}
