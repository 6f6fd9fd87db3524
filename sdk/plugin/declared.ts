// A TypeScript program hands one class's object to the next. The engine hands a plugin only URNs and values, one
// component at a time, so the objects of this run are kept here and put back.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import type { CataloguedShape, Entry } from "../catalogue/entry";
import { resolve } from "../inputs/resolve";
import { ClusterSecrets } from "../resources/cluster-secrets";
import { renderingOf } from "../resources/machine-configuration";

type Args = Record<string, unknown>;

export const urnOf = async (resource: pulumi.Resource) => (await resolve<string>(resource.urn)).value;

/** In milliseconds. It may never come: the config may be only user data. */
const WAIT_FOR_CONFIG_APPLY = 10_000;
const POLL = 20;

export class Declared {
  /** The class's object, by its component's URN. */
  private readonly resources = new Map<string, pulumi.Resource>();
  /** One Output for each bundle's text. */
  private readonly bundles = new Map<string, unknown>();
  /** The `secrets` of each MachineConfiguration. */
  private readonly configurations = new Map<pulumi.Resource, unknown>();

  async add(component: pulumi.Resource, resource: pulumi.Resource, { secrets }: Args): Promise<void> {
    if (renderingOf(resource)) this.configurations.set(resource, secrets);
    this.resources.set(await urnOf(component), resource);
  }

  /** The arguments as a TypeScript program would have given them. */
  async restore({ args: { fields } }: Entry, inputs: Args): Promise<Args> {
    const args = { ...inputs };
    for (const [key, input] of Object.entries(inputs)) {
      const { reference } = (fields[key] ?? {}) as CataloguedShape;
      if (!reference) continue;
      const resource = this.resources.get((await resolve<string>(input)).value);
      args[key] = reference.orText ? await this.bundleOf(resource, input) : (resource ?? input);
    }
    return args;
  }

  /**
   * The very Output that a component of this run gave out, which tells whether the secrets are yet to be generated.
   * Resources that share their secrets get the same object.
   */
  private async bundleOf(named: pulumi.Resource | undefined, input: unknown): Promise<unknown> {
    if (named) return named instanceof ClusterSecrets ? named.text : named;
    const { value, dependencies } = await resolve<string>(input);
    const urns = await Promise.all(dependencies.map(({ resource }) => urnOf(resource)));
    for (const source of urns.map((urn) => this.resources.get(urn))) {
      const output = source instanceof ClusterSecrets ? source.text : (source as Args | undefined)?.secrets;
      if (output && (await resolve(output)).value === value) return output;
    }
    const key = JSON.stringify(isUnknown(value) ? urns.sort() : value);
    if (!this.bundles.has(key)) this.bundles.set(key, pulumi.secret(input));
    return this.bundles.get(key);
  }

  /**
   * A lone worker comes after the lone control planes that have been declared with its secrets. The engine may ask for
   * the worker first, so this waits until each control plane's config has its ConfigApply.
   */
  async awaitControlPlanesOf({ configuration, secrets }: Args): Promise<void> {
    const own = renderingOf(configuration);
    if (!own || (await own.isControlPlane)) return;
    const others = [...this.configurations].filter(([, each]) => each === secrets).map(([each]) => renderingOf(each)!);
    const roles = await Promise.all(others.map(({ isControlPlane }) => isControlPlane));
    const isAwaited = () => others.some(({ takers }, index) => roles[index] && takers.length === 0);
    for (let waited = 0; waited < WAIT_FOR_CONFIG_APPLY && isAwaited(); waited += POLL) await sleep(POLL);
  }
}
