import { formatPath, type ProblemFields } from "../core/problem";
import { conform, type Reader } from "../core/shape";
import { nearest } from "../core/suggest";
import { isUnknown } from "../core/unknown";
import { getOwn, isMapping } from "../core/value";
import { GENERATE_FIELDS, NEEDED_TO_GENERATE, RENDER_FIELDS } from "./option-fields";
import type { GenerateOptions, RenderOptions } from "./options";
import { bundleProblems } from "./secrets";

export const GENERATE_OPTIONS = Object.keys(GENERATE_FIELDS) as (keyof GenerateOptions)[];

/** What talosctl and the Terraform provider call our options. */
const OTHER_NAMES: Record<string, keyof RenderOptions> = {
  configPatch: "patches",
  configPatches: "patches",
  configPatchControlPlane: "controlPlanePatches",
  configPatchWorker: "workerPatches",
  machineSecrets: "secrets",
  withSecrets: "secrets",
  endpoint: "clusterEndpoint",
  type: "machineType",
  certSANs: "additionalSans",
  extraKernelArgs: "kernelArgs",
};

/** Every unknown, missing or ill-formed option. One that is `null` or `undefined` counts as not given. */
export function optionProblems(options: unknown): ProblemFields[] {
  if (!isMapping(options)) return [{ message: "the options must be an object" }];
  const problems: ProblemFields[] = [];
  const report: Reader["report"] = (path, message, fix) => problems.push({ path: formatPath(path), message, fix });
  const reader = { report, exact: true };
  const given = (name: string) => options[name] !== undefined && options[name] !== null;

  for (const name of ["talosVersion", ...(given("data") ? [] : NEEDED_TO_GENERATE)]) {
    if (!given(name)) report([name], "is required");
  }
  for (const name of Object.keys(options).filter(given)) {
    const shape = getOwn(RENDER_FIELDS, name);
    if (shape) conform(options[name], shape, [name], reader);
    else report([name], "is not an option", suggestion(name));
  }

  const { secrets, data } = options;
  if (isMapping(secrets)) problems.push(...bundleProblems(secrets, ["secrets"]));
  else if (given("secrets") && !isUnknown(secrets)) {
    report(["secrets"], "must be a secrets bundle", "pass the result of generateSecrets or parseSecrets");
  }
  if (given("data") && !["string", "object", "function"].includes(typeof data)) {
    report(["data"], "must be YAML text or documents");
  }
  return problems;
}

function suggestion(name: string): string | undefined {
  if (/^(with)?(docs|examples)$/i.test(name)) return "remove it, as a rendered config has no comments";
  const meant = getOwn(OTHER_NAMES, name) ?? nearest(name.replace(/^with/, ""), Object.keys(RENDER_FIELDS));
  return meant && `did you mean "${meant}"?`;
}
