import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type ControllerOptions, readSettings } from "../../provider/controllers/settings";
import {
  MANAGER,
  MANAGER_IMAGE,
  MANAGER_LABELS,
  managerConfig,
  managerPod,
  managerRules,
  TALOS_ACCOUNT,
} from "../../provider/controllers/upstream";
import { ConfigError, messageOf } from "../../provider/core/problem";
import { described, flag, integer, listOf, withDefault } from "../../provider/core/shape";
import { type Arguments, someText } from "../../provider/resources/arguments";
import { type Given, prepare, resolveArguments } from "../dynamic/arguments";
import { readWithControllerOptions } from "../dynamic/controllers";
import { warn } from "../dynamic/report";
import type { DeepInput, InputsOf } from "../inputs/types";

export interface CloudControllerManagerArgs extends InputsOf<ControllerOptions> {
  /** The container image. Default: `ghcr.io/siderolabs/talos-cloud-controller-manager:v1.12.0`. */
  readonly image?: pulumi.Input<string>;
  /** Runs it as a DaemonSet on the control planes' own network, which needs no CNI. Default: false. */
  readonly beforeCni?: boolean;
  /** With `beforeCni`, the API server's port on a control plane. Default: 6443. */
  readonly apiServerPort?: pulumi.Input<number>;
  /** Without `beforeCni`, the number of pods, of which one is active. Default: 1. */
  readonly replicas?: pulumi.Input<number>;
  /** More of upstream's flags. Default: none. */
  readonly extraArgs?: DeepInput<readonly string[]>;
}

/** The manager makes its controllers' tokens in this namespace, so it runs in no other. */
const NAMESPACE = "kube-system";
const RBAC = "rbac.authorization.k8s.io";

/** Deploys Talos's own cloud controller manager. The machines need the `cloudController` recipe. */
export class CloudControllerManager extends pulumi.ComponentResource {
  readonly workload: k8s.apps.v1.Deployment | k8s.apps.v1.DaemonSet;

  constructor(name: string, args: CloudControllerManagerArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super("talos-fleet:kubernetes:CloudControllerManager", name, {}, opts);
    if (args.beforeCni !== undefined && typeof args.beforeCni !== "boolean") {
      throw new pulumi.ResourceError(
        "beforeCni must be a plain true or false: it picks the workload's kind",
        this,
        true,
      );
    }
    const planning = prepare(resolveArguments(args), (given) => planOf(given, this)).catch((error: unknown) => {
      throw new pulumi.ResourceError(messageOf(error), this, true);
    });
    // The arguments lend the plan their secrecy, their dependencies and whether they are known.
    const plan = pulumi.all([planning, args as pulumi.Input<object>]).apply(([planned]) => planned);

    // With bad arguments, nothing is declared and the error stands alone.
    const child = { parent: this, dependsOn: planning.then(() => []) };
    const named = (objectName: string) => ({ name: objectName, labels: MANAGER_LABELS });
    const inNamespace = (objectName: string) => ({ ...named(objectName), namespace: NAMESPACE });
    const [role, reader] = [`system:${MANAGER}`, "extension-apiserver-authentication-reader"];
    const subjects = [{ kind: "ServiceAccount", name: MANAGER, namespace: NAMESPACE }];
    const needs = [
      new k8s.core.v1.ServiceAccount(name, { metadata: inNamespace(MANAGER) }, child),
      new k8s.apiextensions.CustomResource(
        `${name}-talos`,
        {
          apiVersion: "talos.dev/v1alpha1",
          kind: "ServiceAccount",
          metadata: inNamespace(TALOS_ACCOUNT),
          spec: { roles: ["os:reader"] },
        },
        child,
      ),
      // The provider replaces a ConfigMap whose data changes, and this one's name is fixed.
      new k8s.core.v1.ConfigMap(
        name,
        { metadata: inNamespace(MANAGER), data: plan.config },
        { ...child, deleteBeforeReplace: true },
      ),
      new k8s.rbac.v1.ClusterRole(name, { metadata: named(role), rules: plan.rules }, child),
      new k8s.rbac.v1.ClusterRoleBinding(
        name,
        { metadata: named(role), roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role }, subjects },
        child,
      ),
      new k8s.rbac.v1.RoleBinding(
        name,
        {
          metadata: inNamespace(`${role}:${reader}`),
          roleRef: { apiGroup: RBAC, kind: "Role", name: reader },
          subjects,
        },
        child,
      ),
    ];
    const last = { parent: this, dependsOn: planning.then(() => needs) };
    const metadata = inNamespace(MANAGER);
    const spec = { selector: { matchLabels: MANAGER_LABELS }, template: plan.pod };
    this.workload = args.beforeCni
      ? new k8s.apps.v1.DaemonSet(name, { metadata, spec }, last)
      : new k8s.apps.v1.Deployment(name, { metadata, spec: { ...spec, replicas: plan.replicas } }, last);
    this.registerOutputs();
  }
}

const MANAGER_ARGUMENTS: Arguments = {
  fields: {
    beforeCni: described(
      "Runs on each control plane's own network, so that it needs no CNI.",
      withDefault(false, flag),
    ),
    image: described("The manager's image.", withDefault(MANAGER_IMAGE, someText)),
    apiServerPort: described("With beforeCni: the local API server's port.", withDefault(6443, integer(1, 65535))),
    replicas: described("Without beforeCni: how many pods run.", withDefault(1, integer(1, 1000))),
    extraArgs: described("More flags for the manager.", withDefault([], listOf(someText))),
  },
  required: [],
};

function planOf({ values }: Given, component: pulumi.Resource) {
  type Values = { beforeCni: boolean; image: string; apiServerPort: number; replicas: number; extraArgs: string[] };
  const { beforeCni, image, apiServerPort, replicas, extraArgs, options } = readWithControllerOptions<Values>(
    values,
    MANAGER_ARGUMENTS,
  );
  const idle = beforeCni ? "replicas" : "apiServerPort";
  if (values[idle] !== undefined)
    throw new ConfigError([{ path: idle, message: `has no effect ${beforeCni ? "with" : "without"} beforeCni` }]);

  const { settings, warnings } = readSettings(options, { runner: "upstream" });
  for (const warning of warnings) warn(component, String(warning));
  const pod = managerPod(settings, { image, beforeCni, apiServerPort, extraArgs });
  return { replicas, pod, config: managerConfig(settings), rules: managerRules(settings) };
}
