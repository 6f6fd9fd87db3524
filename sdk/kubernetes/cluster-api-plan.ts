// From a ClusterApiBootstrap's arguments to each owner's config. A failure starts with Cluster API's reason for it.
import { Secret } from "@pulumi/kubernetes/core/v1";
import * as capi from "../../provider/capi";
import { roleOf } from "../../provider/config/render-worker";
import { ConfigError, messageOf } from "../../provider/core/problem";
import { type Given, prepare, resolveArguments } from "../dynamic/arguments";
import { configure } from "../dynamic/configuration";
import { conceal } from "../dynamic/conceal";
import { propertyOf } from "../dynamic/resource";
import { resolve } from "../inputs/resolve";
import type { ClusterSecrets } from "../resources/cluster-secrets";
import type { ClusterApiBootstrapArgs } from "./cluster-api-args";

export interface Planned extends capi.BootstrapPlan {
  readonly given: Given;
  readonly adopted?: capi.Adopted;
}

export type BootstrapData = Awaited<ReturnType<typeof renderOwner>>;

const failing = (reason: string) => (error: unknown) => Promise.reject(new Error(`${reason}: ${messageOf(error)}`));

export async function plan({ secrets, existing, machines, ...args }: ClusterApiBootstrapArgs): Promise<Planned> {
  // A Machine gets its addresses only after it has booted with the bootstrap data.
  const withoutAddresses = Object.entries(machines ?? {}).map(
    ([name, { addresses, ...rest }]) => [name, rest] as const,
  );
  const resolving = resolveArguments({ ...args, machines: Object.fromEntries(withoutAddresses) });
  const planned = await prepare(resolving, async (given) => {
    if (secrets && existing) throw new ConfigError([{ path: "existing", message: "cannot be given beside secrets" }]);
    const content = Secret.isInstance(existing) ? existing.data : existing;
    const adopted = existing === undefined ? undefined : capi.adoptBundle((await resolve(content)).value);
    return { ...capi.planBootstrap(given.values), given, adopted };
  }).catch(failing("DataSecretGenerationFailed"));

  const endpoint = planned.cluster.controlPlaneEndpoint;
  if (planned.generates && (endpoint?.host === "" || endpoint?.port === 0)) {
    throw new Error(
      "WaitingForClusterInfrastructure: controlPlaneEndpoint has no host or no port yet. " +
        "Fix: take it from a resource that waits until the infrastructure provider has set it",
    );
  }
  return planned;
}

export async function renderOwner({ cluster, owners, given }: Planned, name: string, secrets: ClusterSecrets) {
  const owner = owners.get(name)!;
  const pinned = (await propertyOf<string>(secrets, "talosVersion"))!;
  const inherited = capi.asRenderSecrets(given.secrets, owners);
  const resolving = resolveArguments({ secrets, talosVersion: pinned }, inherited);
  return prepare(resolving, (own) => {
    const configuration = configure(capi.renderOptionsOf(owner, cluster, pinned), own);
    const concerns = ([section, key]: readonly unknown[]) =>
      key === name || !capi.SECTIONS.includes(section as capi.Section);
    return {
      owner,
      configuration,
      text: capi.userDataOf(owner, configuration.text),
      isControlPlane: roleOf(configuration.config) === "controlplane",
      warnings: [
        ...capi.surprisesOf(owner, configuration.config, pinned),
        ...configuration.warnings.map((problem) => String(own.secrecy.scrubProblem(problem))),
      ],
      secrecy: own.secrecy,
      dependsOn: [secrets, ...given.dependencies.filter(({ path }) => concerns(path)).map(({ resource }) => resource)],
    };
  }).catch(failing(`DataSecretGenerationFailed: ${owner.section}.${name}`));
}

/** Of the Machines among `rendered` that are control planes. */
export async function endpoints({ machines = {} }: ClusterApiBootstrapArgs, rendered: readonly BootstrapData[]) {
  const controlPlanes = rendered
    .filter(({ owner, isControlPlane }) => owner.section === "machines" && isControlPlane)
    .map(({ owner: { name } }) => ({ name, addresses: machines[name]!.addresses }));
  return prepare(resolveArguments({ controlPlanes }), ({ values, secrecy }) =>
    capi.endpointsOf(values.controlPlanes as typeof controlPlanes).map((address) => conceal(address, secrecy)),
  ).catch(failing("ClientConfigGenerationFailed"));
}

export function clusterEndpoint({ cluster, given }: Planned) {
  return conceal(capi.clusterEndpointOf(cluster), given.secrecy);
}
