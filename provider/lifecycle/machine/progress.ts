import { isOlder } from "./installer";
import type { Sighting } from "./observe";
import type { MachineInputs, MachineState } from "./state";

/**
 * What to store if a create or an update fails from here on. With the old state alone, a reverted program would
 * look unchanged, and leave the machine on the config that broke it.
 */
export class Progress {
  private current?: MachineState;
  private frozen = false;
  foundConfigured?: boolean;

  constructor(readonly machine: MachineInputs) {}

  /** Absent while the machine is untouched. */
  get state(): MachineState | undefined {
    return this.current && !this.frozen ? { ...this.current, unfinished: true } : undefined;
  }

  /** The machine that this one replaces is still in the cluster, and the state must not forget it. */
  keepOldMachine(): void {
    this.frozen = true;
  }

  /** The machine is about to change. Its upgrade, if one is due, is still to come. */
  begin(known: MachineState | undefined, sighting: Sighting): void {
    const { installer } = this.machine;
    const behind = installer.version !== undefined && isOlder(sighting.version, installer.version);
    this.current ??= known ?? {
      ...this.stateOf(sighting),
      installer: behind ? { ...installer, version: sighting.version } : installer,
    };
  }

  upgraded({ version }: Sighting): void {
    this.current &&= { ...this.current, installer: this.machine.installer, runningVersion: version };
  }

  /** All is done but the wait for its health. */
  reach(sighting: Sighting): void {
    this.current = this.stateOf(sighting);
  }

  private stateOf({ identity, version }: Sighting): MachineState {
    return {
      ...this.machine,
      identity,
      runningVersion: version,
      pending: false,
      foundConfigured: this.foundConfigured,
    };
  }
}
