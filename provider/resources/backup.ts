// A Cluster's `backup`. Each resource whose steps put the control plane at risk plans it, and the first one takes it.
import { encrypterFor } from "../clients/files/age";
import { readView } from "../config/redact";
import { described, listOf, object, text, withDefault, withDefaultNote } from "../core/shape";
import { hasUnknown } from "../core/unknown";
import { accessOf } from "../operations/access";
import { backUpOnce } from "../operations/backup";
import type { MachineInputs } from "../plan/machine-inputs";
import type { Peer } from "../plan/peer";
import { hasStep, type PlanStep } from "../plan/plan";
import { backupStep, isRiskyChange, mayHaveEtcd, stepsNeedingBackup } from "../plan/recovery";
import { someText } from "./arguments";
import type { MachineRun } from "./config-apply";
import type { DeparturesInputs } from "./departures";
import type { Lifecycle } from "./lifecycle";
import { operate, type Reach, scrubberOf, sightsOf } from "./reach";

export const backupField = described(
  "Saves a snapshot of etcd before an up upgrades, removes or rotates anything on the control plane.",
  withDefaultNote(
    "no snapshot is taken",
    object(
      {
        directory: described("The folder for the snapshots. A relative path starts at the project.", someText),
        recipients: described("The age public keys to encrypt each snapshot to.", withDefault([], listOf(text))),
      },
      "directory",
    ),
  ),
);

/** What a resource's plan means for the control plane. */
export interface Exposure {
  /** Whether a step concerns a control plane. Default: each does. */
  readonly concerns?: (step: PlanStep) => boolean;
  /** The control planes that the program has dropped or replaced. */
  readonly departing?: readonly Peer[];
  /** Whether the config that the resource sends upgrades or rotates something by itself. */
  readonly configIsRisky?: boolean;
  /** For a resource that keeps its access among its inputs. */
  readonly access?: Reach["access"];
}

/** Only a control plane's run names a backup. */
export function exposureOfMachine(
  olds: MachineInputs | undefined,
  news: MachineInputs,
  { peers, partialAccess }: MachineRun,
): Exposure {
  const configIsRisky = olds && olds.view !== news.view && isRiskyChange(readView(olds.view), readView(news.view));
  return { departing: peers, configIsRisky, access: partialAccess ?? accessOf(news) };
}

export function exposureOfDepartures(olds: DeparturesInputs | undefined): Exposure {
  const departing = (olds?.machines ?? []).filter(({ controlPlane }) => controlPlane);
  return { departing, concerns: ({ node }) => departing.some(({ name }) => name === node) };
}

/** The lifecycle, with a backup as the first step of each plan that upgrades, removes or rotates a part of the control plane. */
export function withBackup<Inputs, Outputs extends Inputs, Transient extends Omit<Reach, "access">>(
  lifecycle: Lifecycle<Inputs, Outputs, Transient>,
  exposureOf: (olds: Inputs | undefined, news: Inputs, run: Transient) => Exposure = () => ({}),
): Lifecycle<Inputs, Outputs, Transient> {
  const reachOf = (run: Transient, { access }: Exposure) => ({ access, ...run }) as Reach;
  return {
    ...lifecycle,

    async check(olds, news, context) {
      const checked = (await lifecycle.check?.(olds, news, context)) ?? {};
      const { plan, inputs = news } = checked;
      const { backup } = context.transient;
      if (!backup || !plan) return checked;
      if (!hasUnknown(backup.recipients)) await encrypterFor(backup.recipients, "backup.recipients");
      const exposure = exposureOf(olds, inputs, context.transient);
      const risky = stepsNeedingBackup(plan.steps, exposure.configIsRisky).filter(exposure.concerns ?? (() => true));
      if (risky.length === 0) return checked;
      const looking = { ...context, transient: reachOf(context.transient, exposure) };
      const [own, departing] = await Promise.all([
        sightsOf(looking, backup.controlPlanes),
        sightsOf(looking, exposure.departing ?? []),
      ]);
      if (!mayHaveEtcd(own, departing)) return checked;
      const isForecast = checked.isForecast || hasUnknown([backup.directory, backup.recipients]);
      const directory = hasUnknown(backup.directory)
        ? "its folder"
        : scrubberOf(looking.transient.access)(backup.directory);
      const step = backupStep(
        { ...backup, directory },
        risky.every(({ possible }) => possible),
      );
      return { ...checked, plan: { ...plan, steps: [step, ...plan.steps] }, isForecast };
    },

    async apply(olds, news, context) {
      const { transient: run, plan } = context;
      if (!run.backup || !hasStep(plan.steps, "etcd-backup")) return lifecycle.apply(olds, news, context);
      const exposure = exposureOf(olds, news, run);
      await operate(olds, { ...context, transient: reachOf(run, exposure) }, (operation) =>
        backUpOnce(operation, run.backup!, exposure.departing),
      );
      const steps = plan.steps.filter(({ action }) => action !== "etcd-backup");
      return lifecycle.apply(olds, news, { ...context, plan: { ...plan, steps } });
    },
  };
}
