// MachineConfiguration stores the masked view of a config that the program has rendered.
import { readView } from "../config/redact";
import { isUnknown } from "../core/unknown";
import { valueAt } from "../core/value";
import { bundleIdOfMask } from "../pki/bundle-id";
import { type GuardedChange, type Objection, refuseUnlessAllowed } from "../plan/allow-changes";
import { changedAuthorities } from "../plan/breaking-changes";
import { changedLines } from "../plan/changes";
import { howToRestoreSecrets } from "../plan/lost-secrets";
import { planOf } from "../plan/plan";
import { HOW_TO_ROTATE_BY_STAGES } from "../plan/rotation";
import type { Rotating } from "../plan/rotation-guard";
import type { Lifecycle } from "./lifecycle";
import { discreetly } from "./reach";

export interface MachineConfigurationInputs {
  /** The redacted config. The text itself stays in the program, and is never stored. */
  readonly view: string;
  readonly digest: string;
}

export interface MachineConfigurationRun {
  /** A stored `Secrecy`. Absent when a ConfigApply plans the changes instead. */
  readonly secrecy?: string;
  readonly allowChanges: readonly GuardedChange[];
  /** The secrets are yet to be generated. */
  readonly secretsAreNew?: boolean;
  readonly rotating?: Rotating;
}

type Outputs = Pick<MachineConfigurationInputs, "digest">;

export const machineConfiguration: Lifecycle<MachineConfigurationInputs, Outputs, MachineConfigurationRun> = {
  check(olds, news, { transient }) {
    const { secrecy, allowChanges } = transient;
    const isChanged = olds && olds.digest !== news.digest;
    if (isChanged) refuseUnlessAllowed(otherAuthorities(olds.view, news.view, transient), allowChanges);
    if (secrecy === undefined) return {};
    const changes = isChanged ? changedLines(olds.view, news.view) : [];
    return discreetly({ secrecy, hidden: [] }, () => ({
      plan: planOf({ changes }),
      isForecast: isChanged && isUnknown(news.digest),
    }));
  },
  diff: (olds, news) => olds.digest !== news.digest,
  apply: (_olds, { digest }) => ({ digest }),
};

/** The config may be the user data of machines that we never see, so this is all that keeps their CA in the state. */
function otherAuthorities(
  oldView: string,
  newView: string,
  { secretsAreNew, rotating }: MachineConfigurationRun,
): Objection[] {
  const [before, after] = [readView(oldView), readView(newView)];
  const objections = changedAuthorities({ before, after, masked: true, rotating });
  if (objections[0]?.otherwise === HOW_TO_ROTATE_BY_STAGES) return objections;
  const message = secretsAreNew
    ? "the config is given new secrets, and machines that have the old config would not trust them"
    : objections[0]?.message;
  const certificate = valueAt(before[0], ["machine", "ca", "crt"]);
  if (message === undefined) return [];
  const otherwise = howToRestoreSecrets(typeof certificate === "string" ? bundleIdOfMask(certificate) : "");
  return [{ change: "certificateAuthorities", message, otherwise }];
}
