// The one place that takes a configured machine through the steps of its plan.
import { TalosError } from "../clients/talos";
import type { Config } from "../config/document";
import { emitConfig } from "../config/yaml";
import { kubeletImage } from "../plan/components";
import { digestOf } from "../plan/digest";
import { changes, REGISTRIES } from "../plan/graft";
import type { MachineInputs, Membership } from "../plan/machine-inputs";
import type { MachineStep } from "../plan/machine-question";
import type { Mark } from "../plan/mark";
import { label, type Peer } from "../plan/peer";
import { hasStep } from "../plan/plan";
import { isControlPlane, type Sighting } from "../plan/sight";
import type { Upgrade } from "../plan/upgrade";
import { reachKubernetes } from "./kubernetes";
import { awaitSighting, readConfig } from "./look";
import type { Marker } from "./marks";
import type { Operation } from "./operation";
import { prePull, pullInstaller } from "./pull";
import { awaitQuorumWithout, type Neighbours } from "./quorum";
import { awaitReboot, callInBoot, type Sequence, startSequence } from "./reboot";
import { applyAndReboot, applyNow, type Sending, stage, tryAndConfirm } from "./send-config";
import { confirmRelease, install, upgradeInOneCall } from "./upgrade";
import { awaitGates, drainNode } from "./workloads";

export interface Execution {
  readonly operation: Operation;
  readonly wanted: MachineInputs;
  readonly text: string;
  readonly marker: Marker;
  readonly neighbours: Neighbours;
  /** Absent outside a Cluster, and before its bootstrap. */
  readonly cluster?: Membership;
  /** The machine was blank when this run met it, so it serves nothing that a gate could protect. */
  readonly wasBlank: boolean;
  /** Its Node must be ready again after the change. */
  readonly wasReady: boolean;
  /** Called before anything is sent that changes the machine. */
  readonly beforeChange: () => void;
}

export class Executor {
  private pulled?: string;
  /** The upgrade whose reboot is still to come, and its sequence if Talos reboots by itself. */
  private upgrading?: { readonly upgrade: Upgrade; readonly isRebooting: boolean; readonly sequence?: Sequence };
  /** The gates are not asked again once the machine is on its way down: its own drain may well close them. */
  private isPastGates = false;

  /** `at` is where the machine answers, which its new config may change. */
  constructor(
    private readonly execution: Execution,
    private at: Peer,
    private seen: Sighting,
  ) {}

  /** Returns the machine as it is afterwards. The mark still says that the change is under way. */
  async run(steps: readonly MachineStep[]): Promise<Sighting> {
    const { operation, wanted, marker, wasReady, beforeChange } = this.execution;
    if (!hasStep(steps, "try", "apply", "stage", "upgrade", "reboot")) return this.seen;
    // So that a change which could not be finished is not begun.
    if (hasStep(steps, "try", "upgrade", "reboot")) await this.guard();
    operation.stopIfCancelled();
    const installer = steps.find((step) => step.upgrade && !step.inOneCall)?.upgrade?.image;
    // The new config may be what lets the machine reach an image.
    const after = readConfig(operation, this.execution.text, wanted.osVersion);
    if (!changes(this.seen.active, after, REGISTRIES)) {
      await this.pullInstaller(installer);
      await this.pullKubelet(after);
    }
    beforeChange();
    await marker.write(this.at, {
      sending: wanted.digest,
      accepted: digestsOf(this.seen),
      upgrade: dueUpgradeOf(steps, this.seen),
      wasReady: wasReady || undefined,
    });
    for (const step of steps) {
      if (hasStep([step], "drain", "stage", "upgrade")) await this.pullInstaller(installer);
      await this.take(step);
    }
    return this.seen;
  }

  private async pullInstaller(image: string | undefined): Promise<void> {
    if (image !== undefined) this.pulled ??= await pullInstaller(this.execution.operation, this.at, image);
  }

  private async pullKubelet(after: Config): Promise<void> {
    const image = kubeletImage(after);
    if (image === undefined || image === kubeletImage(this.seen.active)) return;
    await prePull(this.execution.operation, this.at, image, "system");
  }

  private get powercycle(): boolean {
    return this.execution.wanted.rebootMode === "powercycle";
  }

  private async passGates(step: MachineStep): Promise<void> {
    const { operation, cluster, wasBlank } = this.execution;
    if (!cluster || wasBlank || this.isPastGates || !hasStep([step], "try", "drain", "upgrade", "reboot")) return;
    await awaitGates(operation, this.at, this.seen.identity.nodename, cluster.controlPlanes, cluster.gates);
    this.isPastGates = step.action !== "try";
  }

  private async take(step: MachineStep): Promise<void> {
    const { wanted } = this.execution;
    await this.passGates(step);
    switch (step.action) {
      case "apply":
        return this.send(step, applyNow);
      case "stage":
        return this.send(step, stage);
      case "try":
        await this.guard();
        return this.send(step, (sending) => tryAndConfirm(sending, this.seen, wanted.tryTimeout));
      case "drain":
        return step.byTalos ? undefined : this.drain();
      case "upgrade":
        await this.guard();
        return this.upgrade(step.upgrade!);
      case "reboot":
        if (!this.upgrading?.isRebooting) await this.guard();
        return step.config
          ? this.send(step, (sending) => applyAndReboot(sending, this.seen, this.powercycle))
          : this.reboot();
      default:
        return undefined;
    }
  }

  /** Just before a step that takes the machine down: it is still as we left it, and etcd can do without it. */
  private async guard(): Promise<void> {
    const { operation, neighbours } = this.execution;
    if (isControlPlane(this.seen)) await awaitQuorumWithout(operation, this.at, "down", neighbours);
    const now = await awaitSighting(operation, this.at);
    const known = digestsOf(this.seen);
    if (now.identity.nodeId !== this.seen.identity.nodeId || !digestsOf(now).every((each) => known.includes(each))) {
      throw new Error(`${label(this.at)} was changed by someone else during this run, and was left as it is`);
    }
    this.seen = now;
  }

  private async send({ action, config }: MachineStep, how: (sending: Sending) => Promise<Sighting>): Promise<void> {
    const { operation, wanted, marker } = this.execution;
    const isWanted = config === "wanted";
    const [text, digest] = isWanted
      ? [this.execution.text, wanted.digest]
      : [emitConfig(config!), digestOf(config!, operation.hashKey)];
    const to = action === "try" || (isWanted && action !== "stage") ? wanted : this.at;
    await marker.write(this.at, { sending: digest, accepted: digestsOf(this.seen) });
    try {
      this.seen = await how({ operation, from: this.at, to, text, digest });
      this.at = to;
    } catch (error) {
      if (!(error instanceof TalosError && error.needsReboot)) throw error;
      await marker.write(this.at, { needsReboot: wanted.digest });
      throw new Error(
        `${label(wanted)} needs a reboot for this config, which the plan lacks. The next \`pulumi up\` plans it`,
      );
    }
  }

  private async drain(): Promise<void> {
    const { operation, cluster } = this.execution;
    const { nodename } = this.seen.identity;
    if (!cluster || !nodename) return;
    const kubernetes = await reachKubernetes(operation, cluster.controlPlanes);
    await drainNode(operation, kubernetes, nodename, cluster);
  }

  private async upgrade(upgrade: Upgrade): Promise<void> {
    const { operation, marker } = this.execution;
    const { at, seen } = this;
    operation.say(`${label(at)}: upgrading from Talos ${seen.version} with ${upgrade.image}`);
    if (this.pulled === undefined) {
      this.upgrading = {
        upgrade,
        isRebooting: true,
        sequence: await upgradeInOneCall(operation, at, seen, upgrade, this.powercycle),
      };
      return;
    }
    const due = { image: upgrade.image, from: seen.version };
    await marker.write(at, { upgrade: { ...due, armedIn: seen.bootId } });
    const failure = await install(operation, at, this.pulled);
    if (failure) {
      await marker.write(at, { upgrade: { ...due, armedIn: seen.mark?.upgrade?.armedIn } });
      throw new Error(`${label(at)}: ${failure}`);
    }
    this.upgrading = { upgrade, isRebooting: false };
  }

  private async reboot(): Promise<void> {
    const { operation, wanted, marker } = this.execution;
    const { upgrading, seen } = this;
    const client = operation.connect(this.at);
    const sequence = upgrading?.isRebooting
      ? upgrading.sequence
      : await callInBoot(operation, `${label(wanted)} to start its reboot`, client, seen.bootId, () =>
          startSequence(client, () => client.reboot({ powercycle: this.powercycle })),
        );
    // A config that was not staged for this boot has not moved the machine yet.
    if ((seen.persistentDigest ?? wanted.digest) === wanted.digest) this.at = wanted;
    this.seen = await awaitReboot(operation, this.at, seen.bootId, sequence);
    if (!upgrading) return;
    confirmRelease(wanted, this.seen, upgrading.upgrade);
    await marker.write(this.at, { upgrade: undefined, upgradedTo: this.seen.version });
  }
}

/** Of the active config, and of the next boot's. */
export function digestsOf({ activeDigest, persistentDigest = activeDigest }: Sighting): string[] {
  return [...new Set([activeDigest, persistentDigest])];
}

/** What the mark says of the upgrade among these steps. */
export function dueUpgradeOf(steps: readonly MachineStep[], { version, mark }: Sighting): Mark["upgrade"] {
  const upgrade = steps.find((step) => step.upgrade)?.upgrade;
  return upgrade && { image: upgrade.image, from: version, armedIn: mark?.upgrade?.armedIn };
}
