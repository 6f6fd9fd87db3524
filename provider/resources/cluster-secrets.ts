import { isUnknown } from "../core/unknown";
import { formatSecrets, generateSecrets, parseSecrets } from "../pki";
import { described, anything, withDefaultNote } from "../core/shape";
import { tryParseVersion } from "../core/version";
import { refuseAfterFailure } from "../operations/retire";
import { bundleId } from "../pki/bundle-id";
import type { Arguments } from "./arguments";
import type { Lifecycle } from "./lifecycle";
import { refuseLowering, rotateCAsField, type RotationNumbers } from "./rotated-cas";

export const CLUSTER_SECRETS_ARGUMENTS: Arguments = {
  fields: {
    talosVersion: described(
      "The contract that the bundle is first made for. It decides some key types. A later change has no effect.",
      {
        type: "string",
        verbatim: true,
        rule: { test: (text) => tryParseVersion(text) !== undefined, expected: 'a version such as "v1.12"' },
      },
    ),
    existing: described(
      "A secrets.yaml, a control plane's config or Terraform's machine secrets to adopt. It may be left out again later. A different bundle is refused.",
      withDefaultNote("new secrets", { ...anything, secret: true }),
    ),
    rotateCAs: rotateCAsField,
  },
  required: ["talosVersion"],
};

export interface ClusterSecretsInputs {
  readonly talosVersion: string;
  /** The bundle to adopt, as secrets.yaml. It has the output's name, so a first preview already knows the output. */
  readonly text?: string;
  readonly rotateCAs?: RotationNumbers;
}

export interface ClusterSecretsOutputs {
  /** The contract that the bundle was made for. */
  readonly talosVersion: string;
  /** The bundle as it was made or adopted. The child RotatedCAs has what rotations have made of it. */
  readonly text: string;
  /** The numbers of `rotateCAs` that this bundle stands for. */
  readonly startedAt?: RotationNumbers;
}

export const clusterSecrets: Lifecycle<ClusterSecretsInputs, ClusterSecretsOutputs> = {
  check(olds, { rotateCAs }) {
    refuseLowering(olds?.rotateCAs, rotateCAs);
    return {};
  },

  diff(olds, { text }) {
    if (text === undefined || isUnknown(text)) return false;
    const differing = differences(parseSecrets(olds.text), parseSecrets(text));
    if (differing.length === 0) return false;
    throw new Error(
      `\`existing\` is a different bundle from the one that this resource holds (${differing.join(", ")} differ). ` +
        "The cluster's machines trust only the stored certificate authorities, so replacing them would lock you out. " +
        "Fix: restore or remove `existing`, which a rotation does not change either; for another cluster, declare another ClusterSecrets",
    );
  },

  async apply(olds, { talosVersion, text, rotateCAs: startedAt }) {
    return olds ?? { talosVersion, text: text ?? formatSecrets(await generateSecrets({ talosVersion })), startedAt };
  },

  delete({ text }, session) {
    refuseAfterFailure({ session }, "the secrets were kept");
    session.environment.say(
      "warning: the secrets are deleted from the state. A machine that was not reset still trusts them. To get them " +
        "back, find an earlier version with `pulumi stack history`, and run " +
        `\`pulumi stack export --version N --show-secrets | npx talos-fleet secrets ${bundleId(text)} --out secrets.yaml\``,
    );
  },
};

/** The paths, two keys deep, at which the bundles differ. */
function differences(a: object, b: object): string[] {
  const parts = (bundle: object) =>
    Object.entries(bundle).flatMap(([section, fields]) =>
      Object.entries(fields as object).map(([key, value]) => [`${section}.${key}`, JSON.stringify(value)] as const),
    );
  const [left, right] = [new Map(parts(a)), new Map(parts(b))];
  return [...new Set([...left.keys(), ...right.keys()])].filter(
    // A bundle of format 1 was stored without this part, whatever the config that it was taken from had.
    (path) => left.get(path) !== right.get(path) && (left.has(path) || path !== "secrets.etcdencryptionconfig"),
  );
}
