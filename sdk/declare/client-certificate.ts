// What Talosconfig and Kubeconfig share.
import * as pulumi from "@pulumi/pulumi";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { ClientCertificateInputs } from "../../provider/lifecycle/resources/client-certificate";
import type { KeyPair } from "../../provider/pki";
import { type Arguments, duration, pause } from "../inputs/arguments";
import { outputOf } from "../inputs/resolve";
import type { Duration } from "../inputs/types";
import { propertyOf, type Shape, type TalosResource } from "./resource";

export interface CertificateArgs {
  /** How long the certificate is valid. A change issues a new one. Default: `"365d"`. */
  readonly lifetime?: pulumi.Input<Duration>;
  /** An `up` this close to the expiry, or after it, issues a new certificate. Default: a third of the lifetime. */
  readonly renewBefore?: pulumi.Input<Duration>;
}

export function certificateShape(kind: "Talosconfig" | "Kubeconfig"): Shape<ClientCertificateInputs> {
  const inputs = {
    roles: "plain",
    lifetime: "plain",
    renewBefore: "plain",
    context: "plain",
    certificate: "secret",
  } as const;
  return { kind, inputs, outputs: { certificate: "secret", expiresAt: "plain" } };
}

export function readValidity(args: Arguments) {
  const lifetime = args.parsed("lifetime", duration, 365 * 86400);
  const renewBefore = args.parsed("renewBefore", pause, Math.floor(lifetime / 3) || 0);
  if (renewBefore >= lifetime) args.refuse("renewBefore", "must be shorter than the lifetime, or every `up` renews");
  return { lifetime, renewBefore, certificate: "" };
}

/** The file around the resource's certificate. Unknown until the resource exists, so nothing dials in a first preview. */
export function fileOf(resource: TalosResource, format: (client: KeyPair) => Promise<string>): pulumi.Output<string> {
  const text = async () => {
    const [id, certificate] = await Promise.all(["id", "certificate"].map((key) => propertyOf<string>(resource, key)));
    return !id || !certificate || hasUnknown([id, certificate]) ? UNKNOWN : format(JSON.parse(certificate) as KeyPair);
  };
  return pulumi.secret(outputOf(resource, text));
}
