// Runs before a Cluster's roll. Every API server must be upgraded before any kubelet, and one apply for each node
// cannot give that order, so this step moves the control plane's components alone.
import { checkKubernetesUpgrade, checkKubernetesVersion, kubernetesVersionOfImage } from "../../config/compatibility";
import { applyPatches } from "../../config/patch";
import { ConfigError } from "../../core/problem";
import { formatVersion, tryParseVersion } from "../../core/version";
import { emitConfig } from "../../config/yaml";
import { label, type Peer } from "../access";
import { type Component, COMPONENTS, imageOf, imagePatch, type Images, imagesOf } from "../cluster/components";
import { hasEtcd } from "../cluster/etcd";
import type { Lifecycle } from "../lifecycle";
import { look } from "../machine/find";
import { observe } from "../machine/observe";
import { accessOf } from "../machine/state";
import { NotYet, Operation, REFRESH_TIMEOUT } from "../operation";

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

type Inputs = ControlPlaneUpgradeInputs;

export const controlPlaneUpgrade: Lifecycle<Inputs, Inputs, { readonly timeout: number }> = {
  check(olds, news) {
    const to = apiServerVersion(news.controlPlanes[0]?.images);
    const from = (olds?.controlPlanes ?? []).flatMap(({ images }) => apiServerVersion(images) ?? []);
    const moving = to && from.find((version) => formatVersion(version) !== formatVersion(to));
    if (!olds || !to || !moving) return {};
    for (const { images } of olds.controlPlanes) refuseJump(images, news.controlPlanes[0]!.images);
    for (const os of olds.osVersions.flatMap((version) => tryParseVersion(version) ?? [])) {
      const problem = checkKubernetesVersion(to, os);
      if (problem)
        throw new ConfigError([{ ...problem, fix: "upgrade Talos in one `up`, and Kubernetes in the next" }]);
    }
    const jump = `from ${formatVersion(moving)} to ${formatVersion(to)}`;
    return {
      report: {
        notes: [`will upgrade Kubernetes ${jump}: the control plane first, then the kubelets, then kube-proxy`],
      },
    };
  },

  async apply(olds, news, { timeout }) {
    const wanted = news.controlPlanes[0]?.images;
    const same = ({ images }: UpgradedControlPlane) => COMPONENTS.every(({ key }) => images[key] === wanted?.[key]);
    if (olds && [...olds.controlPlanes, ...news.controlPlanes].every(same)) return news;
    await Operation.run(accessOf(news), timeout, async (operation) => {
      const machines = await configuredAmong(operation, news.controlPlanes, olds);
      if (!olds && machines.length > 0) {
        operation.warn(
          "the adopted cluster gets other Kubernetes images: update its kube-proxy with `talosctl upgrade-k8s`",
        );
      }
      const running = await hasEtcd(operation, machines);
      for (const component of COMPONENTS) {
        for (const machine of machines) await move(operation, machine, component, running);
      }
    });
    return news;
  },

  async read(stored) {
    const controlPlanes = await Operation.run(accessOf(stored), REFRESH_TIMEOUT, (operation) =>
      Promise.all(
        stored.controlPlanes.map(async (peer) => {
          const found = await look(operation, peer).catch(() => undefined);
          return typeof found === "object" ? { ...peer, images: imagesOf(found.sighting.active) } : peer;
        }),
      ),
    );
    const state = { ...stored, controlPlanes };
    return { inputs: state, outputs: state };
  },
};

const apiServerVersion = (images: Images | undefined) => kubernetesVersionOfImage(images?.apiServer ?? "");

function refuseJump(from: Images, to: Images): void {
  const [before, after] = [apiServerVersion(from), apiServerVersion(to)];
  const problem = before && after && checkKubernetesUpgrade(before, after);
  if (problem) throw new ConfigError([problem]);
}

/** A control plane that the cluster had must answer. A new one is asked once: on a first `up` all are blank or booting. */
async function configuredAmong(operation: Operation, peers: readonly UpgradedControlPlane[], olds?: Inputs) {
  const sightings = await Promise.all(
    peers.map((peer) =>
      olds?.controlPlanes.some(({ name, node }) => name === peer.name && node === peer.node)
        ? operation.until(`${label(peer)} to answer`, () => look(operation, peer))
        : look(operation, peer).catch(() => "blank" as const),
    ),
  );
  return peers.filter((peer, index) => {
    const found = sightings[index];
    if (typeof found !== "object") return false;
    const images = imagesOf(found.sighting.active);
    refuseJump(images, peer.images);
    // An adopted cluster that needs no change is not waited for, either.
    return olds !== undefined || COMPONENTS.some(({ key }) => images[key] !== peer.images[key]);
  });
}

async function move(operation: Operation, machine: UpgradedControlPlane, component: Component, running: boolean) {
  const image = machine.images[component.key];
  if (image === undefined) return;
  const client = operation.connect(machine);
  await operation.until(`${label(machine)} to take the new ${component.pod}`, async () => {
    const { active, os } = await observe(operation, client);
    if ((imageOf(active, component) ?? image) === image) return;
    const { config } = applyPatches(active, [imagePatch(active, component, image)], {
      osVersion: os,
      allowUnknown: true,
    });
    await client.applyConfiguration(emitConfig(config), { mode: "no-reboot" });
  });
  if (!running) return;
  // The runtime spells an image's name in its own way, but keeps the tag.
  const tagOf = (name: string) => name.replace(/@.*/, "").split(":").at(-1);
  await operation.until(`${component.pod} of ${label(machine)} to run ${image}`, async () => {
    const pod = (await client.staticPods()).find(({ id }) => id.startsWith(`kube-system/${component.pod}-`));
    // Only the API server cannot be turned off.
    if (!pod && component.key !== "apiServer") return;
    if (!pod?.containers.some((container) => tagOf(container.image) === tagOf(image)))
      throw new NotYet("the new pod has not started");
    if (!pod.ready) throw new NotYet("the new pod is not ready");
  });
}
