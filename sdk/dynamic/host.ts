// Who serves the resources that a class declares: Pulumi's dynamic provider, or this package's plugin.
import { AsyncLocalStorage } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import type { Kind } from "../../provider/resources";

export interface Host {
  typeOf(kind: Kind): string;
  /** The properties by which the engine finds the kind's provider. */
  propertiesOf(kind: Kind): Record<string, unknown>;
  /** The same object for all resources of one update of one stack. */
  stack(): object | undefined;
  /** A component is finished before the host hears of any that uses it, so it cannot know whether one will. */
  readonly finishesEachFirst?: true;
}

/** In state, and run from there by refresh and destroy: never change it. It also finds the package from inside itself. */
const stub = (kind: Kind) =>
  `exports.handler = () => require("module").createRequire(process.cwd() + "/")("pulumi-talos-fleet/provider").provider("${kind}");`;

const DYNAMIC: Host = {
  typeOf: (kind) => `pulumi-nodejs:dynamic/talos:${kind}`,
  propertiesOf: (kind) => ({ __provider: stub(kind) }),
  stack: () => pulumi.runtime.getStackResource(),
};

const hosts = new AsyncLocalStorage<Host>();

/** `host` serves all that `declare` declares, at once or later. */
export const withHost = <T>(host: Host, declare: () => T): T => hosts.run(host, declare);

export const currentHost = (): Host => hosts.getStore() ?? DYNAMIC;
