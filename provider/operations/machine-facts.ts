// Reading the disks, links and addresses that a config is checked against.
import type { TalosClient } from "../clients/talos";
import type { Hardware } from "../plan/hardware";
import { blankAddressOf, type Peer } from "../plan/peer";
import type { Blank, Sighting } from "../plan/sight";
import { ifAnswered, Operation } from "./operation";
import type { Surveying } from "./survey";

/** In seconds. The machine has just answered. */
const PATIENCE = 10;

/** Undefined if the machine does not tell. */
export async function readHardware(
  { session, access }: Surveying,
  machine: Peer & { fingerprint?: string },
  seen: Blank | Sighting,
) {
  const isBlank = seen.state === "blank";
  if (!isBlank || seen.failedInstall)
    return access && Operation.run(session, access, PATIENCE, (operation) => ask(operation.connect(machine), isBlank));
  const target = { node: blankAddressOf(machine), fingerprint: machine.fingerprint };
  const client = session.environment.connectInMaintenance(target, { timeoutMs: PATIENCE * 1000 });
  return ask(client, true).finally(() => client.close());
}

async function ask(client: TalosClient, isBlank: boolean): Promise<Hardware> {
  const [disks, systemDisk, links, addresses, platform] = await Promise.all([
    isBlank ? ifAnswered(client.blockDisks()) : undefined,
    isBlank ? ifAnswered(client.systemDisk()) : undefined,
    ifAnswered(client.links()),
    ifAnswered(client.addressStatuses()),
    ifAnswered(client.platformMetadata()),
  ]);
  const isCloud = platform !== undefined && platform.platform !== "metal";
  return { disks, links, addresses, isCloud, isInstalled: !isBlank || systemDisk !== undefined || isCloud };
}
