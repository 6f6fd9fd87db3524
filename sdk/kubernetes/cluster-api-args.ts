import type { Secret } from "@pulumi/kubernetes/core/v1";
import type * as pulumi from "@pulumi/pulumi";
import type {
  ClusterApiCluster,
  Condition,
  ClusterApiMachine,
  MachineGroup,
  TalosConfigManifest,
  TalosConfigSpec,
} from "../../provider/capi";
import type { DeepInput, InputsOf } from "../inputs/types";
import type { PatchInput } from "../patches";
import type { SecretsInput } from "../resources/cluster-secrets";

/** The `spec` of a `TalosConfig`. Any value at any depth may be an Output. */
export interface TalosConfigSpecArgs extends InputsOf<Omit<TalosConfigSpec, "strategicPatches">> {
  /** Applied in order. YAML text, or any other patch that a MachineConfiguration takes. Default: none. */
  readonly strategicPatches?: pulumi.Input<readonly PatchInput[]>;
}

/** A spec, or a `TalosConfig`, `TalosConfigTemplate` or `TalosControlPlane` as an object, YAML text or a file's bytes. */
export type TalosConfigInput = pulumi.Input<TalosConfigSpecArgs> | DeepInput<TalosConfigManifest | string | Uint8Array>;

export interface MachineArgs extends InputsOf<Omit<ClusterApiMachine, "config">> {
  /** A `TalosConfig`'s spec, or a whole manifest. */
  readonly config: TalosConfigInput;
}

export interface MachineGroupArgs extends InputsOf<Omit<MachineGroup, "config">> {
  /** A `TalosConfig`'s spec, or a whole manifest. */
  readonly config: TalosConfigInput;
}

export interface ClusterApiBootstrapArgs extends InputsOf<ClusterApiCluster> {
  /** By the Machine's name. Default: none. */
  readonly machines?: Readonly<Record<string, MachineArgs>>;
  /** By the MachineDeployment's name. Default: none. */
  readonly machineDeployments?: Readonly<Record<string, MachineGroupArgs>>;
  /** By the MachinePool's name. Default: none. */
  readonly machinePools?: Readonly<Record<string, MachineGroupArgs>>;
  /** Secrets that the program already has. Other ones are refused later. Default: the component makes its own. */
  readonly secrets?: SecretsInput;
  /** The Secret `CLUSTER-talos` to adopt, in either layout: the resource, its manifest or its `data`. Default: none. */
  readonly existing?: Secret | DeepInput<string | Uint8Array | Readonly<Record<string, string | object>>>;
  /** Leaves `CLUSTER-talos` and `CLUSTER-ca` in Kubernetes when Pulumi deletes them. Default: true with `existing`. */
  readonly retainSecrets?: boolean;
}

/** As the status of an owner's `TalosConfig`. */
export interface BootstrapStatus {
  /** For `spec.bootstrap.dataSecretName`. What uses it waits for the Secret. */
  readonly dataSecretName: pulumi.Output<string>;
  /** What the Secret holds. Secret. */
  readonly data: pulumi.Output<string>;
  readonly conditions: pulumi.Output<Condition[]>;
}
