import { formatVersion } from "../../../core/version";
import type { Field } from "../field";
import type { Effective } from "./effective";

interface Defect {
  /** The minor release of Talos, and the first and last of its patch releases that have the defect. */
  readonly releases: readonly [minor: number, first: number, last: number];
  readonly effect: string;
  /** The first value that sets it off. */
  readonly trigger: (config: Effective) => Field | undefined;
}

function firstInteger(field: Field): Field | undefined {
  if (Number.isInteger(field.value)) return field;
  return [...field.items, ...field.entries].map(firstInteger).find(Boolean);
}

const DEFECTS: readonly Defect[] = [
  {
    releases: [13, 1, 2],
    effect:
      "adds fields of Kubernetes 1.36 to a scheduler profile's plugins, so an older kube-scheduler does not start",
    trigger({ programs: { "kube-scheduler": scheduler } }) {
      const profiles = scheduler && scheduler.minor! < 36 ? scheduler.config.get("profiles").items : [];
      return profiles.map((profile) => profile.get("plugins")).find((plugins) => plugins.present);
    },
  },
  {
    releases: [13, 3, 3],
    effect: "crashes on a whole number in the scheduler's config, so no control-plane pod starts after a boot",
    trigger: ({ programs: { "kube-scheduler": scheduler } }) => scheduler && firstInteger(scheduler.config),
  },
];

/** Sound configs that certain patch releases of Talos mishandle. */
export function checkReleaseDefects(config: Effective): void {
  const { os } = config.context;
  for (const { releases, effect, trigger } of DEFECTS) {
    const [minor, first, last] = releases;
    if (os.minor !== minor || os.patch === undefined || os.patch < first || os.patch > last) continue;
    trigger(config)?.error(`Talos ${formatVersion(os)} ${effect}`, `use Talos v1.${minor}.${last + 1} or later`);
  }
}
