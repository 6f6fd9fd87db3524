// No config holds `kubernetesEndpoint`, so Talos does not put its host into the API server's certificate.
import { parseAddress } from "../../provider/config/api-address";
import { Problem } from "../../provider/core/problem";
import { hasUnknown } from "../../provider/core/unknown";
import type { ClusterOptions } from "../../provider/resources/cluster";
import type { Given } from "../dynamic/arguments";
import type { MachineAddress } from "../dynamic/machine";
import type { RenderedNode } from "./rendering";

const ALWAYS_CERTIFIED = ["localhost", "127.0.0.1"];

/** A warning, unless a control plane is dialled at the endpoint's host, or has it in its config. */
export function uncertifiedEndpoint(
  { kubernetesEndpoint }: ClusterOptions,
  controlPlanes: readonly (MachineAddress & RenderedNode)[],
  { secrecy }: Given,
): string[] {
  const addresses = controlPlanes
    .flatMap(({ node, endpoint, firstContact }) => [node, endpoint ?? [], firstContact ?? []])
    .flat();
  const texts = controlPlanes.map(({ configuration }) => configuration.text);
  if (kubernetesEndpoint === undefined || texts.length === 0 || hasUnknown([kubernetesEndpoint, addresses, texts]))
    return [];
  const host = new URL(kubernetesEndpoint).hostname.replace(/^\[|\]$/g, "");
  const names = [
    ...ALWAYS_CERTIFIED,
    ...addresses.map((address) => parseAddress(address).host),
    ...texts.flatMap((text) => text.split(/[\s"'/[\]]+/).flatMap((word) => [word, word.replace(/:\d+$/, "")])),
  ];
  if (names.includes(host) || names.includes(host.replace(/^[^.]+/, "*"))) return [];
  const problem = new Problem({
    path: "kubernetesEndpoint",
    message: "the API server's certificate will lack this host, unless it is an address of the control planes",
    fix: "add it to additionalSans",
  });
  return [String(secrecy.scrubProblem(problem))];
}
