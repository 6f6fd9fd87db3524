// Refresh of a ConfigApply: the state takes on what the machine holds, so that the next preview shows the drift.
import { TalosError } from "../clients/talos";
import { viewOf } from "../config/redact";
import { IS_IT_NEW } from "../plan/guards";
import { type Installer, isOlder } from "../plan/installer";
import { label } from "../plan/peer";
import type { Sighting } from "../plan/sight";
import { type Access, accessOf } from "./access";
import { isSameMachine, type MachineState } from "./change-machine";
import { look } from "./look";
import { NotYet, Operation, REFRESH_TIMEOUT } from "./operation";
import type { Session } from "./session";

export async function refresh(session: Session, stored: MachineState): Promise<MachineState> {
  const access = accessOf(stored);
  // After an unfinished rotation only the Claim has the new CA. The engine has read that by the time a machine answers.
  const claimed = () => session.claimedCas.get(access.hashKey);
  const attempt = (cas: Partial<Access> | undefined, isLast: () => boolean) =>
    Operation.run(session, { ...access, ...cas }, Math.min(stored.timeout, REFRESH_TIMEOUT), (operation) =>
      read(operation, stored, isLast),
    );
  return (await attempt(undefined, () => !claimed())) ?? (await attempt(claimed(), () => true))!;
}

/** Gives nothing for a machine that is on another CA, unless this is the last attempt. */
async function read(operation: Operation, stored: MachineState, isLast: () => boolean) {
  const lost = (what: string) => {
    operation.warn(`${label(stored)} ${what}. It stays in the state. Fix: ${IS_IT_NEW}`);
    return { ...stored, lost: true };
  };
  try {
    const seen = await look(operation, stored);
    if (seen.state === "blank") return lost("is in maintenance mode");
    if (!isSameMachine(seen, stored)) return lost("is now another machine of this cluster");
    return updated(operation, stored, seen);
  } catch (error) {
    if (error instanceof TalosError && ["other-ca", "rejected"].includes(error.kind) && !isLast()) return undefined;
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
  const isSameBoot = bootId === stored.stagedInBoot;
  // Before Talos 1.10 a staged config cannot be read, but it waits for as long as the boot lasts.
  const staged = persistentDigest ? persistentDigest === stored.digest : isSameBoot;
  if (staged && activeDigest !== stored.digest) return seen;

  const owesBoot = isSameBoot && activeDigest === stored.digest;
  const settled = owesBoot ? seen : { ...seen, pending: false, stagedInBoot: undefined, awaitingBoot: undefined };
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
