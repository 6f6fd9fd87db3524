// Serves the lifecycles as the plugin's own resources, which its components declare as their children.
import type * as pulumi from "@pulumi/pulumi";
import type { Kind } from "../../provider/resources";
import type { Properties, ResourceProvider } from "../../provider/resources/serve";
import { concealLike, reveal } from "./wire-secrets";

/** A stored format. */
export const stepTypeOf = (kind: Kind) => `talos-fleet:step:${kind}`;

type Steps = Required<Pick<pulumi.provider.Provider, "check" | "diff" | "create" | "update" | "read" | "delete">>;

/** `delivered` resolves once the engine has all that was said so far. It may end the plugin as soon as it is answered. */
export function stepsOf(providers: (kind: Kind) => ResourceProvider, delivered: () => Promise<unknown>): Steps {
  async function call<T>(urn: string, work: (provider: ResourceProvider) => Promise<T>): Promise<T> {
    try {
      return await work(providers(urn.split("::")[2]!.split(":").at(-1) as Kind));
    } finally {
      await delivered();
    }
  }

  return {
    check: (urn, olds: Properties, news: Properties) =>
      call(urn, async (provider) => {
        const { inputs, failures } = await provider.check(reveal(olds), reveal(news));
        return { inputs: concealLike(inputs, news), failures };
      }),
    diff: (id, urn, olds: Properties, news: Properties) =>
      call(urn, (provider) => provider.diff(id, reveal(olds), reveal(news))),
    create: (urn, news: Properties) => call(urn, (provider) => concealed(provider.create(reveal(news)), {}, news)),
    update: (id, urn, olds: Properties, news: Properties) =>
      call(urn, (provider) => concealed(provider.update(id, reveal(olds), reveal(news)), olds, news)),
    read: (id, urn, stored: Properties) =>
      call(urn, async (provider) => {
        const { props, inputs } = await provider.read(id, reveal(stored));
        return { id, props: concealLike(props, stored), inputs: concealLike(inputs, stored) };
      }),
    delete: (id, urn, stored: Properties) => call(urn, (provider) => provider.delete(id, reveal(stored))),
  };
}

/** A failure that has changed the machine carries outputs too, and some of those are the old ones. */
async function concealed<T extends { outs: Properties }>(applying: Promise<T>, olds: Properties, news: Properties) {
  try {
    const result = await applying;
    return { ...result, outs: concealLike(result.outs, news) };
  } catch (error) {
    const failure = error as Error & { properties?: Properties };
    throw Object.assign(failure, { properties: concealLike(failure.properties, olds, news) });
  }
}
