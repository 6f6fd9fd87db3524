// What Talosconfig and Kubeconfig share.
import type * as pulumi from "@pulumi/pulumi";
import { ConfigError } from "../../provider/core/problem";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { Arguments } from "../../provider/resources/arguments";
import type { ClientCertificateInputs } from "../../provider/resources/client-certificate";
import type { KeyPair } from "../../provider/pki";
import { outputOf } from "../inputs/resolve";
import type { Duration } from "../inputs/types";
import { propertyOf, type Layout, type TalosResource } from "./resource";

export interface CertificateArgs {
  /** How long the certificate is valid. A change issues a new one. Default: `"365d"`. */
  readonly lifetime?: pulumi.Input<Duration>;
  /**
   * When the certificate becomes valid, in RFC 3339. The lifetime counts from then, or from the issue if that is later.
   * Default: five minutes before it is issued.
   */
  readonly notBefore?: pulumi.Input<string>;
  /** An `up` this close to the expiry, or after it, issues a new certificate. Default: a third of the lifetime. */
  readonly renewBefore?: pulumi.Input<Duration>;
}

export function certificateLayout(
  kind: "Talosconfig" | "Kubeconfig",
  { fields }: Arguments,
): Layout<ClientCertificateInputs> {
  return {
    kind,
    inputs: {
      roles: "plain",
      lifetime: "plain",
      renewBefore: "plain",
      context: "plain",
      certificate: "secret",
      __specimen: "secret",
    },
    outputs: { certificate: "secret", expiresAt: "plain" },
    arguments: Object.keys(fields),
  };
}

/** In seconds. */
export interface Validity {
  readonly lifetime: number;
  readonly renewBefore?: number;
  /** In RFC 3339. */
  readonly notBefore?: string;
}

/** The inputs that both kinds share. `check` fills in the two empty secrets. */
export function validityInputs({ lifetime, notBefore, renewBefore = Math.floor(lifetime / 3) || 0 }: Validity) {
  if (renewBefore >= lifetime) {
    throw new ConfigError([
      { path: "renewBefore", message: "must be shorter than the lifetime, or every `up` renews" },
    ]);
  }
  return { lifetime, renewBefore, ...(notBefore && { notBefore }), certificate: "", __specimen: "" };
}

/** The file around the resource's certificate. Unknown until the resource exists, so nothing dials in a first preview. */
export function fileOf(resource: TalosResource, format: (client: KeyPair) => Promise<string>): pulumi.Output<string> {
  const text = async () => {
    const [id, issued, specimen] = await Promise.all(
      ["id", "certificate", "__specimen"].map((key) => propertyOf<string>(resource, key)),
    );
    const certificate = issued && !hasUnknown(issued) ? issued : specimen;
    return !id || !certificate || hasUnknown([id, certificate]) ? UNKNOWN : format(JSON.parse(certificate) as KeyPair);
  };
  return outputOf(resource, text, { isSecret: true });
}
