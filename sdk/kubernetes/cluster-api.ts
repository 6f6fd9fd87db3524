import * as pulumi from "@pulumi/pulumi";
import { type Condition, listOwners, type Section } from "../../provider/capi";
import type { BootstrapStatus, ClusterApiBootstrapArgs } from "./cluster-api-args";
import { Parts } from "./cluster-api-parts";

const READY: readonly Condition[] = [
  { type: "Ready", status: "True", reason: "Ready" },
  { type: "DataSecretAvailable", status: "True", reason: "Available" },
  { type: "ClientConfigAvailable", status: "True", reason: "Available" },
];

/** Does the job of Cluster API's Talos bootstrap provider: it declares the same Secrets, and no controller runs. */
export class ClusterApiBootstrap extends pulumi.ComponentResource {
  readonly machines: Readonly<Record<string, BootstrapStatus>>;
  readonly machineDeployments: Readonly<Record<string, BootstrapStatus>>;
  readonly machinePools: Readonly<Record<string, BootstrapStatus>>;
  /** Known once every Secret exists. What would make a condition false fails the preview, with its reason. */
  readonly conditions: pulumi.Output<Condition[]>;
  /** An administrator's talosconfig, with the control planes as endpoints. Empty if no config is generated. Secret. */
  readonly talosconfig: pulumi.Output<string>;
  /** An administrator's kubeconfig, which `up` renews. Empty unless one of `machines` is a control plane. Secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** The cluster's `secrets.yaml`, for a `Bootstrap`, a `Kubeconfig` or a backup. Empty if no config is generated. Secret. */
  readonly secrets: pulumi.Output<string>;

  constructor(name: string, args: ClusterApiBootstrapArgs, opts?: pulumi.ComponentResourceOptions) {
    const names = listOwners(args);
    super("talos-fleet:kubernetes:ClusterApiBootstrap", name, {}, opts);
    const parts = new Parts(this, name, args);
    const owners = names.map((owner) => ({ ...owner, ...parts.owner(owner.name) }));
    const shared = parts.shared(owners);

    const statuses = (wanted: Section) =>
      Object.fromEntries(
        owners
          .filter(({ section }) => section === wanted)
          .map(({ name, dataSecretName, data, secret }) => [
            name,
            { dataSecretName, data, conditions: readyAfter([secret.id, shared.ids]) },
          ]),
      );
    this.machines = statuses("machines");
    this.machineDeployments = statuses("machineDeployments");
    this.machinePools = statuses("machinePools");
    this.conditions = readyAfter([...owners.map(({ secret }) => secret.id), shared.ids]);
    this.talosconfig = pulumi.secret(shared.talosconfig);
    this.kubeconfig = pulumi.secret(shared.kubeconfig);
    this.secrets = pulumi.secret(shared.secrets);
    this.registerOutputs({});
  }
}

const readyAfter = (ids: pulumi.Output<unknown>[]) => pulumi.unsecret(pulumi.all(ids).apply(() => [...READY]));
