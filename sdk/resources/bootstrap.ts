import type * as pulumi from "@pulumi/pulumi";
import { accessFor, prepare, resolveArguments } from "../declare/arguments";
import { DEFAULT_TIMEOUT, withTimeout } from "../declare/machine";
import { TalosResource } from "../declare/resource";
import { BOOTSTRAP, bootstrapOf } from "../declare/steps";
import { Arguments, duration, readPeers } from "../inputs/arguments";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface BootstrapArgs {
  readonly secrets: SecretsInput;
  /** Every control plane. A ConfigApply's `node` also makes this wait for it. A change has no effect. */
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /** How long to wait for all of them to answer. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

/** Starts etcd on the first control plane, once all of them have said that they have none. */
export class Bootstrap extends TalosResource {
  /** When this resource started etcd, in RFC 3339. Empty if the cluster had one already. */
  declare readonly bootstrappedAt: pulumi.Output<string>;

  constructor(name: string, args: BootstrapArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(withTimeout(args, opts)), (given) => {
      const read = new Arguments(given.values);
      const controlPlanes = readPeers(read, "controlPlanes");
      const timeout = read.parsed("timeout", duration, DEFAULT_TIMEOUT);
      read.finish();
      return { ...given, ...bootstrapOf({ access: accessFor(given), timeout }, controlPlanes, false) };
    });
    super(BOOTSTRAP, name, preparing, opts);
  }
}
