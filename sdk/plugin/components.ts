// What other languages see: one component for each class. It declares the same class that a TypeScript program does.
import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { RESOURCES } from "../catalogue";
import { type Entry, tokenOf } from "../catalogue/entry";
import { type Host, withHost } from "../dynamic/host";
import { engineHasAnswered, joinedOutputOf, resolve, resourceAt } from "../inputs/resolve";
import { Declared, urnOf } from "./declared";
import { withFiles } from "./files";
import { stepTypeOf } from "./steps";

type Options = pulumi.ComponentResourceOptions;

/** The plugin's `construct`, for one run of the engine. */
export function componentsOf(): NonNullable<pulumi.provider.Provider["construct"]> {
  const declared = new Declared();
  const host: Host = { typeOf: stepTypeOf, propertiesOf: () => ({}), stack: () => declared, finishesEachFirst: true };

  return async (name, type, inputs, options) => {
    const entry = RESOURCES.find(({ Class }) => tokenOf(Class.name) === type);
    if (!entry) throw new Error(`this release of the plugin has no resource ${type}`);
    const opts = await programsOptions(options, inputs);
    const args = withFiles(entry, await declared.restore(entry, inputs));
    await declared.awaitControlPlanesOf(args);
    const { component, resource } = withHost(host, () => declare(entry, name, args, opts));
    await declared.add(component, resource, args);

    // The plans are printed just after the last child is done, and the run may end as soon as this returns.
    await engineHasAnswered();
    await setImmediate();
    return { urn: component.urn, state: outputsOf(entry, resource) };
  };
}

/** A YAML program that takes a whole mapping gets `{}` for each secret inside it, so the mapping is made secret. */
function outputsOf({ outputs }: Entry, resource: pulumi.Resource): pulumi.Inputs {
  const fields = resource as unknown as Record<string, object>;
  const whole = (field: object) => (pulumi.Output.isInstance(field) ? field : joinedOutputOf(field));
  return Object.fromEntries(Object.keys(outputs).map((key) => [key, whole(fields[key]!)]));
}

/** A class that is no component gets one around it. Its options then go to the one that they work on. */
function declare({ Class }: Entry, name: string, args: object, opts: Options) {
  if (Class.prototype instanceof pulumi.ComponentResource) {
    const resource = new Class(name, args as never, opts);
    return { component: resource, resource };
  }
  const { parent, aliases, providers, ...own } = opts;
  const component = new pulumi.ComponentResource(tokenOf(Class.name), name, {}, { parent, aliases, providers });
  return { component, resource: new Class(name, args as never, { ...own, parent: component }) };
}

/** The options as the program wrote them. */
async function programsOptions(opts: Options, inputs: pulumi.Inputs): Promise<Options> {
  // The engine adds all that the arguments come from. A Cluster that depended on each of its VMs would be destroyed
  // with any one of them by `--target-dependents`. Each child depends on what it needs by itself.
  const { dependencies } = await resolve(inputs);
  const implied = new Set(await Promise.all(dependencies.map(({ resource }) => urnOf(resource))));
  const all = await Promise.all((opts.dependsOn as pulumi.Resource[]).map(urnOf));
  // Pulumi's SDK takes this URN for a provider's reference, and splits its name off as an id.
  const deletedWith =
    opts.deletedWith instanceof pulumi.ProviderResource
      ? resourceAt((await pulumi.ProviderResource.register(opts.deletedWith))!)
      : opts.deletedWith;
  return { ...opts, dependsOn: all.filter((urn) => !implied.has(urn)).map(resourceAt), deletedWith };
}
