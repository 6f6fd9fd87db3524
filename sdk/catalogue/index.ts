// The main entry's resources, components and look-ups. The plugin's schema and docs/reference.md are made from this.
import { GENERATE_FIELDS, RENDER_FIELDS } from "../../provider/config/option-fields";
import { CONTROLLER_FIELDS } from "../../provider/controllers/settings";
import {
  anything,
  described,
  type Fields,
  flag,
  listOf,
  mapOf,
  object,
  oneOf,
  type Shape,
  text,
  withDefaultNote,
} from "../../provider/core/shape";
import { addressFields, inventoryFields, REQUIRED_KEYS } from "../../provider/inventory/shapes";
import { allowChangesField, type Arguments } from "../../provider/resources/arguments";
import { BOOTSTRAP_ARGUMENTS } from "../../provider/resources/bootstrap";
import { KUBECONFIG_ARGUMENTS, TALOSCONFIG_ARGUMENTS } from "../../provider/resources/client-certificate";
import { CLOUD_NODES_ARGUMENTS } from "../../provider/resources/cloud-nodes";
import {
  CLUSTER_CONFIGURATION_ARGUMENTS,
  CLUSTER_FIELDS,
  CONFIGURED_CLUSTER_FIELDS,
} from "../../provider/resources/cluster";
import { CLUSTER_SECRETS_ARGUMENTS } from "../../provider/resources/cluster-secrets";
import { CONFIG_APPLY_ARGUMENTS } from "../../provider/resources/config-apply";
import { ETCD_MEMBERS_ARGUMENTS } from "../../provider/resources/etcd-members";
import { HEALTH_ARGUMENTS } from "../../provider/resources/health";
import { IMAGE_SCHEMATIC_ARGUMENTS } from "../../provider/resources/image-schematic";
import * as talos from "../index";
import { type Entry, referenceTo } from "./entry";
import { withDefaultsInWords } from "./fields";

export { LOOKUPS } from "../lookups/all";

const secret = (description: string, shape: Shape = text): Shape => ({ ...shape, description, secret: true });

/** With `more` fields, and with `secrets` as what a program may give for it. */
function argumentsOf({ fields, required }: Arguments, more: Fields = {}): Arguments {
  const secrets = fields.secrets && { secrets: referenceTo({ name: "ClusterSecrets", orText: true }, fields.secrets) };
  return { fields: { ...fields, ...secrets, ...more }, required };
}

const expiresAt = described("When the certificate expires, in RFC 3339.", text);
const secrets = secret("The cluster's secrets.yaml, for a backup or for another stack's `secrets`.");
const pools = secret("Each pool's config, by its name, for the machines that an autoscaler makes.", mapOf(text));

const clusterNodeFields: Record<keyof talos.ClusterNode, Shape> = {
  address: described("Where the Talos API answers, as the program gives it.", text),
  type: described("The node's role.", oneOf("controlplane", "worker", "init")),
  nodeName: described("The name of its Kubernetes Node. Empty if the machine has never been seen with one.", text),
  runningVersion: described("The Talos release that it runs. Empty if the machine has never been seen.", text),
  pending: described("Whether a change waits for its next boot.", flag),
};

const configuration = referenceTo(
  { name: "ClusterConfiguration" },
  described(
    `${CONFIGURED_CLUSTER_FIELDS.configuration.description} It stands for the inventory and for \`secrets\`, and \`nodes\` then has only each node's ${Object.keys(addressFields).join(", ")}.`,
    withDefaultNote("the Cluster renders its own inventory", CONFIGURED_CLUSTER_FIELDS.configuration),
  ),
);

export const RESOURCES: readonly Entry[] = [
  {
    Class: talos.Cluster,
    description:
      "A cluster from an inventory: configured, bootstrapped, and changed one control plane or one batch of workers at a time.",
    takesInventory: true,
    args: argumentsOf({ fields: { ...inventoryFields, configuration, ...CLUSTER_FIELDS }, required: REQUIRED_KEYS }),
    outputs: {
      talosconfig: secret("An administrator's talosconfig, with the control planes as endpoints."),
      kubeconfig: secret("An administrator's kubeconfig. What uses it waits until the cluster is healthy."),
      secrets,
      configs: secret("Each node's config, by its name. User data comes from a ClusterConfiguration.", mapOf(text)),
      pools,
      nodes: described(
        "What is known of each node, by its name, as of its last change or refresh.",
        mapOf(object(clusterNodeFields, ...Object.keys(clusterNodeFields))),
      ),
    },
  },
  {
    Class: talos.ClusterConfiguration,
    description: "The configs of a whole cluster, for machines that do not exist yet. It waits for no VM.",
    takesInventory: true,
    args: argumentsOf(CLUSTER_CONFIGURATION_ARGUMENTS),
    outputs: {
      configs: secret("Each node's config, by its name, fit for a VM's user data.", mapOf(text)),
      pools,
      secrets,
    },
  },
  {
    Class: talos.ClusterSecrets,
    description: "A cluster's certificate authorities, tokens and keys. They are made once.",
    args: CLUSTER_SECRETS_ARGUMENTS,
    outputs: { text: secret("The bundle as `talosctl gen secrets` writes it.") },
  },
  {
    Class: talos.MachineConfiguration,
    description: "One machine's config, rendered and validated in the preview. It contacts nothing.",
    args: argumentsOf(
      { fields: RENDER_FIELDS, required: ["talosVersion"] },
      { ...withDefaultsInWords(GENERATE_FIELDS), allowChanges: allowChangesField },
    ),
    outputs: {
      text: secret("The config as YAML, fit for a VM's user data."),
      digest: described("A hash that changes when the config's values do. It is keyed by the cluster's secrets.", text),
    },
  },
  {
    Class: talos.ConfigApply,
    description: "Keeps one machine on its config and, where the program pins one, on its Talos release.",
    args: argumentsOf(CONFIG_APPLY_ARGUMENTS, {
      configuration: referenceTo({ name: "MachineConfiguration" }, CONFIG_APPLY_ARGUMENTS.fields.configuration!),
    }),
    outputs: {
      node: described("The machine's address. What uses it waits until the machine has its config.", text),
      runningVersion: described(
        "The Talos release that the machine ran at the last `up` or refresh that reached it.",
        text,
      ),
      pending: described("Whether a change waits for the machine's next boot.", flag),
    },
  },
  {
    Class: talos.Bootstrap,
    description: "Starts etcd on the first control plane, once all of them have said that they have none.",
    args: argumentsOf(BOOTSTRAP_ARGUMENTS),
    outputs: {
      bootstrappedAt: described(
        "When this resource started etcd, in RFC 3339. Empty if the cluster had one already.",
        text,
      ),
    },
  },
  {
    Class: talos.Health,
    description: "Waits in `up` until the machines are healthy. A preview, a refresh and a destroy never ask them.",
    args: argumentsOf(HEALTH_ARGUMENTS),
    outputs: {},
  },
  {
    Class: talos.EtcdMembers,
    description:
      "Takes a control plane out of etcd before Pulumi deletes its machine. It is for machines that no Cluster or ConfigApply manages.",
    args: argumentsOf(ETCD_MEMBERS_ARGUMENTS),
    outputs: {},
  },
  {
    Class: talos.Talosconfig,
    description: "A client config for `talosctl`, with a certificate that `up` renews.",
    args: argumentsOf(TALOSCONFIG_ARGUMENTS),
    outputs: { text: secret("The file."), expiresAt },
  },
  {
    Class: talos.Kubeconfig,
    description:
      "An administrator's kubeconfig, issued from the cluster's secrets. It stays the same until `up` renews it.",
    args: argumentsOf(KUBECONFIG_ARGUMENTS),
    outputs: { text: secret("The file, ready for a Kubernetes provider's `kubeconfig`."), expiresAt },
  },
  {
    Class: talos.ImageSchematic,
    description:
      "Talos images with extensions and kernel arguments. A preview knows their addresses, and `up` registers the schematic.",
    args: IMAGE_SCHEMATIC_ARGUMENTS,
    outputs: {
      schematicId: described("The schematic's id at the factory.", text),
      installerImage: described("For a MachineConfiguration's `installImage`.", text),
      isoUrl: described("The ISO.", text),
      diskImageUrl: described("The platform's usual disk image. Empty for a platform that has none.", text),
    },
  },
  {
    Class: talos.CloudNodes,
    description: "Runs the cloud controllers during `up`, for the given Nodes alone. Nothing runs between deployments.",
    args: {
      fields: {
        cluster: referenceTo(
          { name: "Cluster" },
          described(
            "Acts on every node of this Cluster. It stands for `kubeconfig`, `talosconfig` and `nodes`.",
            withDefaultNote("none, and `kubeconfig` and `nodes` are then required", anything),
          ),
        ),
        ...CLOUD_NODES_ARGUMENTS.fields,
        ...CONTROLLER_FIELDS,
      },
      required: [],
    },
    outputs: {
      status: secret(
        "What each Node has, by its name.",
        mapOf(object({ uid: text, providerID: text, podCIDRs: listOf(text) }, "uid", "podCIDRs")),
      ),
    },
  },
];
