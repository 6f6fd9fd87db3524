// The entry `pulumi-talos-fleet/testing`. Pulumi's mocks run no provider, so a unit test needs these answers.
import * as pulumi from "@pulumi/pulumi";
import { isMapping } from "../provider/core/value";
import { UNKNOWN } from "../provider/core/unknown";
import { realEnvironment } from "../provider/operations/environment";
import { Session } from "../provider/operations/session";
import type { MachineInputs } from "../provider/plan/machine-inputs";
import { type Kind, providersOf } from "../provider/resources";
import type { Run } from "../provider/resources/lifecycle";

type Properties = Record<string, unknown>;

const TYPE_PREFIX = "pulumi-nodejs:dynamic/talos:";

/** These contact nothing, so they are created as in a real `up`. */
const OFFLINE: readonly string[] = [
  "ClusterSecrets",
  "Kubeconfig",
  "MachineConfiguration",
  "RotatedCAs",
  "Talosconfig",
];

/** The outputs that a machine would have given. */
const PRETENDED: Readonly<Record<string, (inputs: Properties) => Properties>> = {
  Bootstrap: () => ({ bootstrappedAt: new Date().toISOString() }),
  CloudNodes: () => ({ status: {} }),
  ConfigApply: (inputs) => {
    const { installer, osVersion } = inputs as unknown as MachineInputs;
    return { runningVersion: installer.version ?? osVersion, pending: false };
  },
};

/**
 * Answers `newResource` for this package's resources, and gives `undefined` for any other. Secrets, configs and
 * certificates are real, and what would fail a preview rejects. No machine or server is contacted.
 */
export function mockTalosResource(
  args: pulumi.runtime.MockResourceArgs,
): Promise<pulumi.runtime.MockResourceResult> | undefined {
  if (!args.type.startsWith(TYPE_PREFIX)) return undefined;
  return create(args.type.slice(TYPE_PREFIX.length) as Kind, args.name, args.inputs as Properties);
}

async function create(kind: Kind, name: string, marked: Properties): Promise<pulumi.runtime.MockResourceResult> {
  const given = plain(marked) as Properties;
  const session = new Session(realEnvironment({ say: () => undefined, isCancelled: () => false }));
  const provider = providersOf(session, { isOffline: true })(kind);
  const { inputs = {}, failures } = await provider.check({}, given);
  if (failures) throw new Error(`${kind} ${name}: ${failures.map(({ reason }) => reason).join("\n")}`);

  const { preview } = JSON.parse(given.run as string) as Run<unknown>;
  let outputs = inputs;
  if (!preview && OFFLINE.includes(kind)) outputs = (await provider.create(inputs)).outs;
  else if (!preview) outputs = { ...inputs, ...PRETENDED[kind]?.(inputs) };

  // As the engine does, keep an output secret if the input of its name was.
  const state = Object.entries(outputs).map(([key, value]) => {
    const isSecret = pulumi.runtime.isRpcSecret(marked[key]) || (kind === "ClusterSecrets" && key === "text");
    return [key, isSecret ? pulumi.secret(value) : value] as const;
  });
  return { id: preview ? undefined : `${name}-id`, state: Object.fromEntries(state) };
}

/** As a provider gets its inputs: without the marks of secrets, and with text for what is unknown. */
function plain(value: unknown): unknown {
  if (pulumi.isUnknown(value)) return UNKNOWN;
  if (pulumi.runtime.isRpcSecret(value)) return plain(pulumi.runtime.unwrapRpcSecret(value));
  if (Array.isArray(value)) return value.map(plain);
  return isMapping(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)])) : value;
}
