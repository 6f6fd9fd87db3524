import type { Config, Target } from "../document";
import { equalValues, isList, type Mapping, type Value } from "../../core/value";
import type { ProblemFields } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import { formatVersion, type Version } from "../../core/version";
import { DocumentSeries } from "../yaml";
import { type Contract, contractOf } from "./contract";
import { requireClassicKeys } from "./encryption";
import { kubernetesDocuments } from "./kubernetes-documents";
import { machineDocuments } from "./machine-documents";
import { isControlPlane } from "./parts";
import { DEFAULTS, type GivenSettings, type GenerateSettings } from "./settings";
import { v1alpha1Document } from "./v1alpha1";

export interface Generated {
  readonly config: Config;
  readonly warnings: readonly ProblemFields[];
  /** The options that the contract has no place for. */
  readonly ignored: readonly ProblemFields[];
}

/** A fleet's nodes share a few base configs. Sharing the documents too lets later steps reuse their work. */
const recent: { inputs: Value; generated: Generated }[] = [];
const RECENT_LIMIT = 16;
const series = new DocumentSeries();

/** What `talosctl gen config` writes for one machine. */
export function generate(given: GivenSettings, talosVersion: Version, target: Target): Generated {
  const { secrets, ...options } = given;
  const inputsWith = (chosen: object) => [chosen, talosVersion, target, secrets] as unknown as Value;
  const inputs = inputsWith(options);
  const known = recent.find((entry) => equalValues(entry.inputs, inputs));
  if (known) return known.generated;

  // The caller may change its lists and maps before the next call. The bundle is a copy already.
  const copy = structuredClone(options);
  const settings = { ...DEFAULTS, ...copy, secrets };
  const contract = contractOf(talosVersion);
  if (isControlPlane(settings) && !contract.kubernetesDocuments) requireClassicKeys(secrets);
  const documents = [
    v1alpha1Document(settings, contract),
    ...machineDocuments(settings, contract),
    ...(contract.kubernetesDocuments ? kubernetesDocuments(settings) : []),
  ];
  const generated = {
    config: documents.flatMap((fields) => (fields ? [series.next(fields as Mapping, target)] : [])),
    warnings: [...surprises(settings, contract, formatVersion(talosVersion))],
    ignored: [...ignoredOptions(settings, contract, formatVersion(talosVersion))],
  };
  recent.unshift({ inputs: inputsWith(copy), generated });
  recent.length = Math.min(recent.length, RECENT_LIMIT);
  return generated;
}

function* surprises(settings: GenerateSettings, contract: Contract, version: string): Generator<ProblemFields> {
  const { aescbcencryptionsecret, secretboxencryptionsecret } = settings.secrets.secrets;
  if (settings.machineType === "init") {
    yield { path: "machineType", message: "init is deprecated", fix: "use controlplane, and bootstrap one node" };
  }
  if (isControlPlane(settings) && contract.secretbox && !secretboxencryptionsecret) {
    yield {
      path: "secrets",
      message: "the bundle has only an AES-CBC encryption secret, which this config keeps and talosctl would lose",
      fix: "to move to secretbox, add a secretboxencryptionsecret (32 random bytes in base64) beside it",
    };
  }
  if (isControlPlane(settings) && !contract.secretbox && !aescbcencryptionsecret) {
    yield {
      path: "secrets",
      message: `contract ${version} cannot use the bundle's secretbox key, so Kubernetes' Secrets are not encrypted`,
      fix: "set talosVersion to v1.3 or later, or use a bundle made for this contract",
    };
  }
  const { installDisk, installImage, installImageIsStock } = settings;
  if (
    contract.kubernetesDocuments &&
    !installDisk &&
    installImage &&
    !installImageIsStock &&
    !isUnknown(installImage)
  ) {
    yield { path: "installImage", message: `has no effect on contract ${version} while installDisk is empty` };
  }
}

function* ignoredOptions(settings: GenerateSettings, contract: Contract, version: string): Generator<ProblemFields> {
  if (contract.kubernetesDocuments && isList(settings.kernelArgs) && settings.kernelArgs.length > 0) {
    yield {
      path: "kernelArgs",
      message: `has no effect on contract ${version}, where the kernel's arguments are part of the image`,
      fix: "put them in an Image Factory schematic and set installImage to its installer, or use recipes.kernelArguments on a machine that boots with GRUB",
    };
  }
}
