import type * as pulumi from "@pulumi/pulumi";
import { fromBase64 } from "../../provider/config/base64";
import { formatTalosconfig } from "../../provider/pki";
import { prepare, requireBundle, resolveArguments } from "../declare/arguments";
import { type CertificateArgs, certificateShape, fileOf, readValidity } from "../declare/client-certificate";
import { printReport } from "../declare/report";
import { TalosResource } from "../declare/resource";
import { address, Arguments, listOf, oneOf, text } from "../inputs/arguments";
import type { DeepInput } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export type TalosRole =
  | "os:admin"
  | "os:operator"
  | "os:reader"
  | "os:etcd:backup"
  | "os:image:verifier"
  | "os:meta:writer"
  | "os:impersonator";

const ROLES: readonly TalosRole[] = [
  "os:admin",
  "os:operator",
  "os:reader",
  "os:etcd:backup",
  "os:image:verifier",
  "os:meta:writer",
  "os:impersonator",
];

export interface TalosconfigArgs extends CertificateArgs {
  readonly secrets: SecretsInput;
  /** The name of the file's context. */
  readonly clusterName: pulumi.Input<string>;
  /** What `talosctl` dials, as `host` or `host:port`. A change keeps the certificate. Default: none. */
  readonly endpoints?: DeepInput<readonly string[]>;
  /** The default targets of `talosctl`. A change keeps the certificate. Default: none. */
  readonly nodes?: DeepInput<readonly string[]>;
  /** A change issues a new certificate. Default: `["os:admin"]`. */
  readonly roles?: DeepInput<readonly TalosRole[]>;
}

/** A client config for `talosctl`, with a certificate that `up` renews. */
export class Talosconfig extends TalosResource {
  /** The file. Secret. */
  readonly text: pulumi.Output<string>;
  /** When the certificate expires, in RFC 3339. */
  declare readonly expiresAt: pulumi.Output<string>;

  constructor(name: string, args: TalosconfigArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const read = new Arguments(given.values);
      const addresses = (key: string) => read.parsed(key, listOf(address, { mayBeEmpty: true }), []);
      const context = {
        name: read.parsed("clusterName", text),
        endpoints: addresses("endpoints"),
        nodes: addresses("nodes"),
      };
      const inputs = {
        context,
        roles: read.parsed("roles", listOf(oneOf(...ROLES)), ["os:admin"]),
        ...readValidity(read),
      };
      read.finish();
      return { ...given, inputs, transient: { ca: requireBundle(given).certs.os } };
    });
    super(certificateShape("Talosconfig"), name, preparing, opts);
    this.text = fileOf(this, async (client) => {
      const { inputs, transient } = await preparing;
      return formatTalosconfig({ ...inputs.context, ca: fromBase64(transient.ca.crt), ...client });
    });
    printReport(this, name);
  }
}
