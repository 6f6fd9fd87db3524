// Refresh of a ConfigApply: the state takes on what the machine holds, so that the next preview shows the drift.
import { TalosError } from "../../clients/talos";
import { viewOf } from "../../config/redact";
import { label } from "../access";
import { NotYet, type Operation } from "../operation";
import { IS_IT_NEW, isSameMachine, look } from "./find";
import { isOlder } from "./installer";
import type { Sighting } from "./observe";
import type { Installer, MachineState } from "./state";

export async function refresh(operation: Operation, stored: MachineState): Promise<MachineState> {
  const lost = (what: string) => {
    operation.warn(`${label(stored)} ${what}. It stays in the state. ${IS_IT_NEW}`);
    return { ...stored, lost: true };
  };
  try {
    const found = await look(operation, stored);
    if (found === "blank") return lost("is in maintenance mode");
    if (!isSameMachine(found.sighting, stored)) return lost("is now another machine of this cluster");
    return updated(operation, stored, found.sighting);
  } catch (error) {
    if (error instanceof TalosError && error.kind === "other-ca") return lost("has a certificate of another CA");
    if (!(error instanceof TalosError || error instanceof NotYet)) throw error;
    operation.warn(`${label(stored)} could not be read, and stays in the state as it was: ${error.message}`);
    return stored;
  }
}

function updated(operation: Operation, stored: MachineState, sighting: Sighting): MachineState {
  const { identity, version, active, activeDigest, persistent, persistentDigest, bootId } = sighting;
  const seen = {
    ...stored,
    identity,
    runningVersion: version,
    installer: installerSeen(stored, version),
    lost: undefined,
  };
  // Before Talos 1.10 a staged config cannot be read, but it waits for as long as the boot lasts.
  const staged = persistentDigest ? persistentDigest === stored.digest : bootId === stored.stagedInBoot;
  if (staged && activeDigest !== stored.digest) return seen;

  const settled = { ...seen, pending: false, stagedInBoot: undefined, awaitingBoot: undefined };
  // A config that someone staged is drift too: the machine takes it up at its next boot.
  const [config, digest] = activeDigest === stored.digest ? [persistent, persistentDigest] : [active, activeDigest];
  return config && digest && digest !== stored.digest
    ? { ...settled, digest, view: viewOf(config, operation) }
    : settled;
}

/** A machine that was newer than its image when it was adopted has not drifted, and must not be downgraded. */
function installerSeen({ installer, runningVersion }: MachineState, version: string): Installer {
  if (!installer.explicit || installer.version === undefined) return installer;
  return version !== runningVersion || isOlder(version, installer.version) ? { ...installer, version } : installer;
}
