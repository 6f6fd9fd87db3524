import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../../core/unknown";
import { messageOf } from "../../core/problem";
import { type Lifecycle, PartialFailure } from "../lifecycle";
import { converge } from "../machine/converge";
import { declareAddress, declareMachine } from "../machine/declared";
import { asksForUpgrade } from "../machine/installer";
import { previewMachine } from "../machine/preview";
import { Progress } from "../machine/progress";
import { refresh } from "../machine/refresh";
import { removeMachine } from "../machine/remove";
import {
  accessOf,
  inputsOf,
  isReplaced,
  type MachineInputs,
  type MachineRun,
  type MachineState,
  observedOf,
} from "../machine/state";
import { refuseUnsupportedJump } from "../machine/upgrade";
import { Operation, REFRESH_TIMEOUT } from "../operation";

export const configApply: Lifecycle<MachineInputs, MachineState, MachineRun> = {
  check(olds, news) {
    declareAddress(news.node);
    return previewMachine(olds, news);
  },

  diff(olds, news, declared) {
    if (declared && !isReplaced(olds, news)) {
      declareMachine(accessOf(olds).hashKey, olds);
      // Here and not in `check`, which sees only inputs and so not the release that the machine runs.
      if (!hasUnknown(news.installer) && asksForUpgrade(olds.installer, news.installer)) {
        refuseUnsupportedJump(olds.runningVersion, news.installer);
      }
    }
    const comparable = ({ awaitingBoot, ...inputs }: MachineInputs) => inputs;
    return isInDoubt(olds) || !isDeepStrictEqual(comparable(inputsOf(olds)), comparable(news));
  },

  async apply(olds, news, run) {
    const state = {
      ...news,
      ...(olds && !concernsMachine(olds, news) ? observedOf(olds) : await change(olds, news, run)),
    };
    declareMachine(accessOf(news).hashKey, state);
    return state;
  },

  async read(stored) {
    const timeout = Math.min(stored.timeout, REFRESH_TIMEOUT);
    const outputs = await Operation.run(accessOf(stored), timeout, (operation) => refresh(operation, stored));
    return { inputs: inputsOf(outputs), outputs };
  },

  async delete(stored) {
    if (stored.onDestroy !== "reset") return;
    await Operation.run(accessOf(stored), stored.timeout, (operation) => removeMachine(operation, stored));
  },
};

async function change(olds: MachineState | undefined, news: MachineInputs, run: MachineRun) {
  const progress = new Progress(news);
  try {
    return await Operation.run(accessOf(news), news.timeout, (operation) => converge(operation, olds, progress, run));
  } catch (error) {
    throw progress.state ? new PartialFailure(messageOf(error), progress.state) : error;
  }
}

const isInDoubt = ({ lost, unfinished }: MachineState) => lost === true || unfinished === true;

/** Other changes only go into the state, so that a dead machine's timeout or `onDestroy` can still be changed. */
function concernsMachine(olds: MachineState, news: MachineInputs): boolean {
  return (
    isInDoubt(olds) ||
    olds.digest !== news.digest ||
    olds.node !== news.node ||
    olds.endpoint !== news.endpoint ||
    isReplaced(olds, news) ||
    asksForUpgrade(olds.installer, news.installer) ||
    (olds.pending && (olds.mode !== news.mode || olds.onReboot !== news.onReboot))
  );
}
