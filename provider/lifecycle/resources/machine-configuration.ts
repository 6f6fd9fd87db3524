import type { Lifecycle } from "../lifecycle";
import { describeChanges } from "../machine/changes";

export interface MachineConfigurationInputs {
  /** The redacted config. The text itself stays in the program, and is never stored. */
  readonly view: string;
  readonly digest: string;
}

export interface MachineConfigurationRun {
  /** Whether a ConfigApply prints the changes instead. */
  readonly applied: boolean;
}

export const machineConfiguration: Lifecycle<
  MachineConfigurationInputs,
  Pick<MachineConfigurationInputs, "digest">,
  MachineConfigurationRun
> = {
  check: (olds, news, { applied }) => (applied ? {} : { report: describeChanges(olds, news) }),
  diff: (olds, news) => olds.digest !== news.digest,
  apply: (_olds, { digest }) => ({ digest }),
};
