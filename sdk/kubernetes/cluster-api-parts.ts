import { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import { firstContract } from "../../provider/capi";
import { toBase64 } from "../../provider/config/base64";
import type { Config } from "../../provider/config/document";
import { valueAt } from "../../provider/core/value";
import { hasUnknown, isUnknown, UNKNOWN } from "../../provider/core/unknown";
import { parseSecrets } from "../../provider/pki";
import { secretsIn } from "../../provider/pki/secrets-from-config";
import { CONFIGURATION } from "../dynamic/configuration";
import { afterRegistration, configurationPlanOf, printPlan, type ShownPlan, warn } from "../dynamic/report";
import { propertyOf, TalosResource } from "../dynamic/resource";
import { outputOf } from "../inputs/resolve";
import { ClusterSecrets } from "../resources/cluster-secrets";
import { Kubeconfig } from "../resources/kubeconfig";
import { Talosconfig } from "../resources/talosconfig";
import type { ClusterApiBootstrapArgs } from "./cluster-api-args";
import { type BootstrapData, clusterEndpoint, endpoints, plan, type Planned, renderOwner } from "./cluster-api-plan";

const LEGACY_LAYOUT =
  "the adopted Secret is in the legacy layout, which has no identity for cluster discovery. " +
  "New machines get one that is derived from it, and discover only each other";

const FORCED = { annotations: { "pulumi.com/patchForce": "true" } };

/** Declares the children. Their names are part of the stored format. */
export class Parts {
  private readonly planning: Promise<Planned>;
  private readonly secrets: ClusterSecrets;

  constructor(
    private readonly parent: pulumi.Resource,
    private readonly name: string,
    private readonly args: ClusterApiBootstrapArgs,
  ) {
    this.planning = plan(args);
    // Bad arguments fail this resource, which all others wait for. It also stores the contract that gets pinned.
    const source = args.secrets;
    const isResource = source instanceof ClusterSecrets;
    const talosVersion = this.planning.then(
      async (planned) => (isResource && (await propertyOf<string>(source, "talosVersion"))) || firstContract(planned),
    );
    const existing = source
      ? pulumi.secret(isResource ? source.text : source)
      : (this.planning.then(({ adopted }) => adopted?.text) as Promise<string>);
    this.secrets = new ClusterSecrets(name, { talosVersion, existing }, { parent });
  }

  owner(name: string) {
    const registered = new Promise((done) => this.secrets.urn.apply(done));
    const rendering = registered.then(async () => renderOwner(await this.planning, name, this.secrets));
    const preparing = rendering.then(({ configuration: { view, digest, config }, secrecy, dependsOn }) => ({
      inputs: { view, digest },
      // A Secret that already holds other keys stops the `up` by itself.
      transient: { secrecy: secrecy.toStored(config), allowChanges: ["certificateAuthorities"] },
      secrecy,
      dependsOn,
    }));
    const resource = new TalosResource(CONFIGURATION, `${this.name}-${name}`, preparing, { parent: this.parent });
    printPlan(resource, async () => planWithEffect(resource, await rendering));
    afterRegistration(resource, async () => (await rendering).warnings.forEach((text) => warn(resource, text)));

    const data = outputOf(resource, async () => (await rendering).text, { isSecret: true });
    const secretName = async () => secretNameOf(await rendering);
    const secret = this.secret(`${name}-bootstrap-data`, outputOf(resource, secretName), {
      value: data.apply(toBase64),
    });
    return { rendering, resource, secret, data, dataSecretName: outputOf(secret, secretName) };
  }

  /** Which of the cluster's Secrets there are is known only once the configs are. */
  shared(owners: readonly { rendering: Promise<BootstrapData>; resource: pulumi.Resource }[]) {
    const registered = [this.secrets, ...owners.map(({ resource }) => resource)].map(
      (resource) => new Promise((done) => resource.urn.apply(done)),
    );
    const declaring = Promise.all(registered).then(async () => {
      const [planned, rendered] = await Promise.all([this.planning, Promise.all(owners.map((each) => each.rendering))]);
      return planned.generates ? this.generated(planned, rendered) : this.brought(rendered);
    });
    // Each is taken by itself, so that nothing but the talosconfig waits for the Machines' addresses.
    const part = <T>(pick: (all: Shared) => pulumi.Input<T>) => pulumi.output(declaring.then(pick)) as pulumi.Output<T>;
    return {
      ids: part<string[]>(({ ids }) => pulumi.all(ids)),
      talosconfig: part<string>(({ talosconfig }) => talosconfig),
      kubeconfig: part<string>(({ kubeconfig }) => kubeconfig),
      secrets: part<string>(({ secrets }) => secrets),
    };
  }

  private generated(planned: Planned, rendered: readonly BootstrapData[]): Shared {
    const { adopted } = planned;
    const { secrets, parent } = this;
    if (adopted?.isLegacy) warn(parent, LEGACY_LAYOUT);
    const { text } = new Talosconfig(
      this.name,
      { secrets, clusterName: this.args.clusterName, endpoints: endpoints(this.args, rendered) as Promise<string[]> },
      { parent },
    );
    const bundle = secrets.text.apply((stored) => (adopted && !isUnknown(adopted.text) ? adopted.text : stored));
    const ca = secrets.text.apply((stored) => parseSecrets(stored).certs.k8s);
    // Where the control planes are not our Machines, a control-plane provider keeps the kubeconfig.
    const hasControlPlanes = rendered.some(
      ({ owner, isControlPlane }) => owner.section === "machines" && isControlPlane,
    );
    const kubeconfig = hasControlPlanes ? this.kubeconfig(planned) : undefined;
    const declared = [
      ...(kubeconfig ? [kubeconfig.secret] : []),
      this.keySecret("talos", { bundle: bundle.apply(toBase64) }),
      this.keySecret("ca", { "tls.crt": ca.crt, "tls.key": ca.key }, kubeconfig?.secret),
      this.secret("talosconfig", this.clusterSecretName("talosconfig"), { talosconfig: text.apply(toBase64) }),
    ];
    return {
      ids: declared.map(({ id }) => id),
      talosconfig: text,
      kubeconfig: kubeconfig?.text ?? "",
      secrets: secrets.text,
    };
  }

  /** Without this Secret, Cluster API makes one from `CLUSTER-ca` that lasts a year, and never renews it. */
  private kubeconfig(planned: Planned) {
    const { secrets, parent, name } = this;
    const args = { secrets, clusterName: this.args.clusterName, clusterEndpoint: clusterEndpoint(planned) };
    const { text } = new Kubeconfig(name, args, { parent });
    // It lasts as long as the CA, so Cluster API does not depend on an `up`. Its readers can read the CA's key anyway.
    const lasting = new Kubeconfig(`${name}-cluster-api`, { ...args, lifetime: "3650d" }, { parent });
    const metadata = { ...this.metadata(this.clusterSecretName("kubeconfig")), ...FORCED };
    const fields = { metadata, type: "cluster.x-k8s.io/secret", data: { value: lasting.text.apply(toBase64) } };
    return { text, secret: new Secret(`${name}-kubeconfig`, fields, { parent }) };
  }

  /** Every config is the user's own. Cluster API can still make a kubeconfig if one of them holds the CA's key. */
  private brought(rendered: readonly BootstrapData[]): Shared {
    const ca = rendered.map(({ configuration }) => kubernetesCaOf(configuration.config)).find(Boolean);
    const known = (text: string) => outputOf(this.secrets, () => Promise.resolve(text));
    const ids = ca ? [this.keySecret("ca", { "tls.crt": known(ca.crt), "tls.key": known(ca.key) }).id] : [];
    return { ids, talosconfig: "", kubeconfig: "", secrets: "" };
  }

  private clusterSecretName(suffix: string) {
    return pulumi.interpolate`${this.args.clusterName}-${suffix}`;
  }

  /** These are never forced: if the cluster already has other keys, the conflict stops the `up`. */
  private keySecret(suffix: string, data: SecretData, dependsOn?: Secret): Secret {
    const retainOnDelete = this.args.retainSecrets ?? this.args.existing !== undefined;
    const metadata = this.metadata(this.clusterSecretName(suffix));
    return new Secret(`${this.name}-${suffix}`, { metadata, data }, { parent: this.parent, retainOnDelete, dependsOn });
  }

  /** In an adopted cluster the bootstrap provider has written these too, with other bytes. */
  private secret(suffix: string, name: pulumi.Input<string>, data: SecretData): Secret {
    const force = this.args.existing === undefined ? {} : FORCED;
    const metadata = { ...this.metadata(name), ...force };
    return new Secret(`${this.name}-${suffix}`, { metadata, data }, { parent: this.parent });
  }

  private metadata(name: pulumi.Input<string>) {
    const { clusterName, namespace } = this.args as {
      clusterName: pulumi.Input<string>;
      namespace?: pulumi.Input<string>;
    };
    return { name, namespace, labels: { "cluster.x-k8s.io/cluster-name": clusterName } };
  }
}

type SecretData = Record<string, pulumi.Input<string>>;

interface Shared {
  readonly ids: pulumi.Output<string>[];
  readonly talosconfig: pulumi.Input<string>;
  readonly kubeconfig: pulumi.Input<string>;
  readonly secrets: pulumi.Input<string>;
}

function secretNameOf({ owner: { name, rollOnChange }, configuration: { digest } }: BootstrapData): string {
  if (!rollOnChange) return `${name}-bootstrap-data`;
  return hasUnknown([digest, rollOnChange]) ? UNKNOWN : `${name}-${digest.slice(0, 10)}-bootstrap-data`;
}

function kubernetesCaOf(config: Config) {
  if (valueAt(config[0], ["cluster"]) === UNKNOWN) return { crt: UNKNOWN, key: UNKNOWN };
  const [crt, key] = ["crt", "key"].map((part) => valueAt(secretsIn(config), ["certs", "k8s", part]));
  return crt && key ? ({ crt, key } as { crt: string; key: string }) : undefined;
}

/** Says what a changed config does to the machines, which for most of them is nothing. */
async function planWithEffect(resource: TalosResource, { owner, configuration }: BootstrapData): Promise<ShownPlan> {
  const plan = await configurationPlanOf(resource, configuration.view);
  if (plan.isNew || plan.changes.length === 0) return plan;
  const fix = owner.section === "machines" ? "replace the Machine" : "set rollOnChange: true";
  const message = owner.rollOnChange
    ? "gets a new Secret, so Cluster API will replace its machines"
    : `changes only for machines that boot later: running ones keep their config. To apply it, ${fix}`;
  return { ...plan, warnings: [{ kind: "other", node: owner.name, message }] };
}
