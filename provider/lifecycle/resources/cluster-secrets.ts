import { isUnknown } from "../../core/unknown";
import { formatSecrets, generateSecrets, parseSecrets } from "../../pki";
import type { Lifecycle } from "../lifecycle";

export interface ClusterSecretsInputs {
  readonly talosVersion: string;
  /** The bundle to adopt, as secrets.yaml. It has the output's name, so a first preview already knows the output. */
  readonly text?: string;
}

export interface ClusterSecretsOutputs {
  /** The contract that the bundle was made for. */
  readonly talosVersion: string;
  readonly text: string;
}

export const clusterSecrets: Lifecycle<ClusterSecretsInputs, ClusterSecretsOutputs> = {
  diff(olds, { text }) {
    const differing =
      text === undefined || isUnknown(text) ? [] : differences(parseSecrets(olds.text), parseSecrets(text));
    if (differing.length === 0) return false;
    throw new Error(
      `\`existing\` is a different bundle from the one that this resource holds (${differing.join(", ")} differ). ` +
        "The cluster's machines trust only the stored certificate authorities, so replacing them would lock you out. " +
        "Fix: restore or remove `existing`; for another cluster, declare another ClusterSecrets",
    );
  },

  async apply(olds, { talosVersion, text }) {
    return olds ?? { talosVersion, text: text ?? formatSecrets(await generateSecrets({ talosVersion })) };
  },
};

/** The paths, two keys deep, at which the bundles differ. */
function differences(a: object, b: object): string[] {
  const parts = (bundle: object) =>
    Object.entries(bundle).flatMap(([section, fields]) =>
      Object.entries(fields as object).map(([key, value]) => [`${section}.${key}`, JSON.stringify(value)] as const),
    );
  const [left, right] = [new Map(parts(a)), new Map(parts(b))];
  return [...new Set([...left.keys(), ...right.keys()])].filter((path) => left.get(path) !== right.get(path));
}
