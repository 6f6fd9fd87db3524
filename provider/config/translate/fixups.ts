import { equalValues, isList, isMapping, type Mapping, type Value, valueAt } from "../../core/value";
import type { Path } from "../../core/problem";
import type { Version } from "../../core/version";
import { contractOf } from "../generate/contract";
import { carryFields } from "./carry";
import { withoutValue, withValue } from "./paths";
import { dotted } from "./section";
import { isSet, textOf } from "./values";

/** Adds what a config had up to 1.11 and later contracts only imply, for patches that point at it. */
export function withImpliedFields(view: Mapping): Mapping {
  const endpoint = textOf(valueAt(view, dotted("cluster.controlPlane.endpoint")));
  const certSANs = URL.canParse(endpoint) ? [new URL(endpoint).hostname.replace(/^\[|\]$/g, "")] : [];
  const implied = {
    machine: {
      network: {},
      install: { wipe: false },
      registries: {},
      features: { rbac: true, apidCheckExtKeyUsage: true },
    },
    cluster: isWorker(view) ? {} : { apiServer: { certSANs, disablePodSecurityPolicy: true } },
  };
  return carryFields({}, view, implied as Mapping);
}

/** Talos joins two entries of one interface only if the config has a network section, as it had up to 1.12. */
export function withNetworkSection(view: Mapping): Mapping {
  const network = dotted("machine.network");
  return isMapping(view.machine) && !valueAt(view, network) ? withValue(view, network, {}) : view;
}

const KERNEL_ARGUMENTS = dotted("machine.install.extraKernelArgs");
const UKI_COMMAND_LINE = dotted("machine.install.grubUseUKICmdline");

/** From 1.12 GRUB takes the image's command line by default, and Talos refuses kernel arguments beside that. */
export function withOwnCommandLine(before: Mapping, after: Mapping): Mapping {
  const added = isSet(valueAt(after, KERNEL_ARGUMENTS)) && changed(before, after, KERNEL_ARGUMENTS);
  return added && valueAt(after, UKI_COMMAND_LINE) === true ? withValue(after, UKI_COMMAND_LINE, false) : after;
}

const changed = (before: Mapping, after: Mapping, path: Path) =>
  !equalValues(valueAt(before, path), valueAt(after, path));

const TALOS_API_ACCESS = dotted("machine.features.kubernetesTalosAPIAccess");
const CA_KEYS = ["machine.ca.key", "cluster.ca.key"].map(dotted);
const INTERFACES = dotted("machine.network.interfaces");

export function isWorker(v1alpha1: Mapping): boolean {
  const type = valueAt(v1alpha1, ["machine", "type"]);
  return !type || type === "worker" || type === "join";
}

/** Takes out what a patch gave a worker and Talos allows only on control planes, and says where it was. */
export function withoutControlPlaneSettings(
  before: Mapping,
  after: Mapping,
  contract: Version,
): { view: Mapping; dropped: Path[] } {
  if (!isWorker(after)) return { view: after, dropped: [] };
  const access = valueAt(after, [...TALOS_API_ACCESS, "enabled"]) === true ? [TALOS_API_ACCESS] : [];
  const keys = CA_KEYS.filter((path) => isSet(valueAt(after, path)));
  // Without the endpoint beside it, which is in a document by then, the port is refused.
  const port = contractOf(contract).kubernetesDocuments ? [dotted("cluster.controlPlane.localAPIServerPort")] : [];
  const dropped = [dotted("cluster.etcd"), ...port, ...access, ...keys].filter(
    (path) => valueAt(after, path) !== undefined && changed(before, after, path),
  );
  let view = dropped.reduce((result, path) => withoutValue(result, path), after);
  if (changed(before, after, INTERFACES)) {
    view = withValue(view, INTERFACES, withoutVips(valueAt(after, INTERFACES), INTERFACES, dropped));
  }
  return { view, dropped };
}

function withoutVips(links: Value | undefined, path: Path, dropped: Path[]): Value | undefined {
  if (!isList(links)) return links;
  return links.map((link, index) => {
    if (!isMapping(link)) return link;
    const { vip, ...others } = link;
    if (vip) dropped.push([...path, index, "vip"]);
    return withValue(others, ["vlans"], withoutVips(link.vlans, [...path, index, "vlans"], dropped));
  });
}
