// Runs before a Cluster's roll. Every API server must be upgraded before any kubelet, and one apply for each node
// cannot give that order, so this step moves the control plane's components alone.
import { checkKubernetesUpgrade, checkKubernetesVersion } from "../config/compatibility";
import { ConfigError } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { formatVersion, tryParseVersion } from "../core/version";
import { accessOf } from "../operations/access";
import { glance } from "../operations/look";
import type { Owner } from "../operations/marks";
import { moveComponents } from "../operations/move-components";
import { Operation, REFRESH_TIMEOUT } from "../operations/operation";
import { apiServerVersion, type Images, imagesOf, sameImages } from "../plan/components";
import { refuseLeavingBehind } from "../plan/lock";
import type { HealthLevel, Peer } from "../plan/peer";
import { planOf, type PlanStep, stepOf } from "../plan/plan";
import type { Sight } from "../plan/sight";
import type { Lifecycle } from "./lifecycle";
import { discreetly, operate, type Reach, sightsOf } from "./reach";

export interface UpgradedControlPlane extends Peer {
  readonly images: Images;
}

export interface ControlPlaneUpgradeInputs {
  readonly controlPlanes: readonly UpgradedControlPlane[];
  /** The releases that the program has pinned its machines to. */
  readonly osVersions: readonly string[];
  /** An `Access` as JSON. Secret. */
  readonly access: string;
}

export interface ControlPlaneUpgradeRun extends Reach, Owner {
  readonly health: HealthLevel;
  /** The names of the control planes that are locked. */
  readonly locked: readonly string[];
}

type Inputs = ControlPlaneUpgradeInputs;

export const controlPlaneUpgrade: Lifecycle<Inputs, Inputs, ControlPlaneUpgradeRun> = {
  check: (olds, news, context) =>
    discreetly(context.transient.access, async () => {
      const sights = await sightsOf(context, news.controlPlanes);
      const isLocked = ({ name }: Peer) => context.transient.locked.includes(name);
      const controlPlanes = news.controlPlanes.map((machine, index) =>
        isLocked(machine) ? { ...machine, images: imagesKept(olds, machine, sights[index]!) } : machine,
      );
      for (const locked of controlPlanes.filter(isLocked)) {
        for (const other of controlPlanes.filter((each) => !isLocked(each)))
          refuseLeavingBehind(locked, apiServerVersion(locked.images), apiServerVersion(other.images));
      }
      const steps = controlPlanes.flatMap((machine, index) =>
        isLocked(machine) ? [] : planMove(olds, machine, sights[index]!),
      );
      const isUnseen = !olds && sights.some(({ state }) => state === "silent" || state === "unread");
      return {
        inputs: { ...news, controlPlanes },
        plan: planOf({ steps }),
        isForecast: isUnseen || hasUnknown(news.controlPlanes),
      };
    }),

  async apply(olds, news, context) {
    const { plan, transient } = context;
    const machines = news.controlPlanes.flatMap((machine) => {
      const step = plan.steps.find(({ node }) => node === machine.name);
      // A control plane that the cluster had must answer. A new one is asked once: it may be blank or booting.
      const mustAnswer =
        olds?.controlPlanes.some(({ name, node }) => name === machine.name && node === machine.node) ?? false;
      return step ? [{ ...machine, mustAnswer }] : [];
    });
    if (machines.length > 0) {
      await operate(olds, context, (operation) =>
        moveComponents(operation, { ...transient, machines, controlPlanes: news.controlPlanes }),
      );
    }
    return news;
  },

  async read(stored, session) {
    const controlPlanes = await Operation.run(session, accessOf(stored), REFRESH_TIMEOUT, (operation) =>
      Promise.all(
        stored.controlPlanes.map(async (peer) => {
          const seen = await glance(operation, peer);
          return seen.state === "configured" ? { ...peer, images: imagesOf(seen.active) } : peer;
        }),
      ),
    );
    const state = { ...stored, controlPlanes };
    return { inputs: state, outputs: state };
  },
};

/** A locked control plane stays on the images that it has. A blank one has none, and so holds nothing back. */
function imagesKept(olds: Inputs | undefined, { name, images }: UpgradedControlPlane, seen: Sight): Images {
  if (seen.state === "blank") return images;
  const stored = olds?.controlPlanes.find((each) => each.name === name)?.images;
  return stored ?? (seen.state === "configured" ? imagesOf(seen.active) : images);
}

function planMove(olds: Inputs | undefined, { name, images: wanted }: UpgradedControlPlane, seen: Sight): PlanStep[] {
  const stored = (olds?.controlPlanes.find((each) => each.name === name) ?? olds?.controlPlanes[0])?.images;
  const isAsked = !stored || !sameImages(stored, wanted);
  const isUndo = !isAsked && seen.state === "configured" && seen.mark?.componentsMoved === true;
  if (!isAsked && !isUndo) return [];
  const current = seen.state === "configured" ? imagesOf(seen.active) : stored;
  const [from, to] = [apiServerVersion(current ?? {}) ?? apiServerVersion(stored), apiServerVersion(wanted)];
  if (from && to && !isUndo) {
    const jump = checkKubernetesUpgrade(from, to);
    if (jump) throw new ConfigError([jump]);
    const releases =
      seen.state === "configured" ? [seen.os] : (olds?.osVersions ?? []).flatMap((each) => tryParseVersion(each) ?? []);
    const unsupported = from.minor !== to.minor && releases.map((os) => checkKubernetesVersion(to, os)).find(Boolean);
    if (unsupported)
      throw new ConfigError([{ ...unsupported, fix: "upgrade Talos in one `up`, and Kubernetes in the next" }]);
  }
  const isControlPlane = seen.state !== "configured" || current?.apiServer !== undefined;
  if (
    seen.state === "blank" ||
    !isControlPlane ||
    (current && sameImages(current, wanted) && !(seen.state === "configured" && seen.mark?.componentsMoved))
  )
    return [];
  const jump =
    from && to && formatVersion(from) !== formatVersion(to)
      ? ` from ${formatVersion(from)} to ${formatVersion(to)}`
      : "";
  const verb = `upgrade Kubernetes${jump}: the control plane first, then the kubelets, then kube-proxy`;
  return [stepOf("upgrade-kubernetes", name, verb, seen.state === "silent" || !current)];
}
