import { contractOf } from "../generate/contract";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { httpUrlShape, prefixShape } from "./addresses";
import type { CloudControllerOptions } from "./options";
import { defined, type RecipeFor } from "./recipe";
import { described, either, flag, listOf, object, oneOf, text } from "../../core/shape";

export const allowSchedulingOnControlPlanes: RecipeFor<"allowSchedulingOnControlPlanes"> = {
  shape: described("Lets ordinary pods run on control planes. Default: false.", flag),
  expand(allowed, { isControlPlane, talosVersion }) {
    const { saysControlPlanes } = contractOf(talosVersion);
    const field = saysControlPlanes ? "allowSchedulingOnControlPlanes" : "allowSchedulingOnMasters";
    return isControlPlane ? { settings: { cluster: { [field]: allowed } } } : {};
  },
};

export const cni: RecipeFor<"cni"> = {
  shape: described(
    "Talos's own Flannel, no CNI, or the manifests that install another one. Default: flannel.",
    either(
      oneOf("flannel", "none"),
      object({ urls: described("The URLs of the CNI's manifests.", listOf(httpUrlShape)) }, "urls"),
    ),
  ),
  expand(choice, { isControlPlane, report }) {
    if (typeof choice !== "string" && choice.urls.length === 0) report(["urls"], "is empty", 'for no CNI, use "none"');
    const cni = typeof choice === "string" ? { name: choice, urls: null } : { name: "custom", urls: choice.urls };
    return isControlPlane ? { settings: { cluster: { network: { cni } } } } : {};
  },
};

const CSR_APPROVAL = ["node-csr-approval", "certificatesigningrequest-approving-controller"];
const IPAM = ["node-ipam", "nodeipam", "node-ipam-controller"];
const NODE = ["cloud-node", "cloud-node-controller"];
const LIFECYCLE = ["cloud-node-lifecycle", "cloud-node-lifecycle-controller"];

export const cloudController: RecipeFor<"cloudController"> = {
  shape: described(
    "What the cloud controllers need from each role. Default: false.",
    either(
      flag,
      object({
        controllers: described(
          "The controllers that will run. Default: cloud-node and node-csr-approval.",
          listOf(oneOf("*", ...NODE, ...LIFECYCLE, ...CSR_APPROVAL, ...IPAM)),
        ),
        talosApiAccess: described("Lets the controllers' pods read the Talos API. Default: true.", flag),
        namespace: described("Where those pods run. Default: kube-system.", text),
        podSubnets: described("One network, or one for each address family. Default: unchanged.", listOf(prefixShape)),
        serviceSubnets: described("One network for each of podSubnets. Default: unchanged.", listOf(prefixShape)),
      }),
    ),
  ),
  expand(given, { isControlPlane }) {
    if (given === false) return {};
    const options: CloudControllerOptions = given === true ? {} : given;
    const { controllers = ["cloud-node", "node-csr-approval"], namespace = "kube-system" } = options;
    const ifRunning = (names: readonly string[], value: string) => {
      if (hasUnknown(controllers)) return UNKNOWN;
      return names.some((name) => controllers.includes(name)) ? value : undefined;
    };

    // Each of these leaves a node stuck unless its controller runs: tainted, without a certificate, without a pod CIDR.
    const kubeletArgs = defined({
      "cloud-provider": ifRunning(["*", ...NODE], "external"),
      "rotate-server-certificates": ifRunning(CSR_APPROVAL, "true"),
    });
    const builtIn = isControlPlane ? ifRunning(IPAM, "*,tokencleaner,-node-ipam-controller") : undefined;
    const access = { enabled: true, allowedRoles: ["os:reader"], allowedKubernetesNamespaces: [namespace] };
    const network = defined({ podSubnets: options.podSubnets, serviceSubnets: options.serviceSubnets });
    const machine = defined({
      kubelet: Object.keys(kubeletArgs).length > 0 ? { extraArgs: kubeletArgs } : undefined,
      features: isControlPlane && options.talosApiAccess !== false ? { kubernetesTalosAPIAccess: access } : undefined,
    });
    const cluster = defined({
      network: Object.keys(network).length > 0 ? network : undefined,
      controllerManager: builtIn && { extraArgs: { controllers: builtIn } },
    });
    return { settings: { machine, cluster } };
  },
};
