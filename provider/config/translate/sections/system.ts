import type { Value } from "../../../core/value";
import { dotted, first, type Section } from "../section";
import { compact, isSet, mapOf, mapsOf, pick, textOf } from "../values";

/** A field whose value becomes one field of one document. */
function moved(field: string, since: number, kind: string, key: string): Section {
  return {
    name: field,
    since,
    fields: { value: dotted(field) },
    kinds: [kind],
    lift(machine) {
      const document = first(machine, kind);
      return document && { value: document[key] };
    },
    lower: ({ value }, out) => out.emitIfSet(kind, { [key]: value }),
  };
}

export const environment = moved("machine.env", 13, "EnvironmentConfig", "variables");
export const sysctls = moved("machine.sysctls", 14, "SysctlConfig", "params");
export const sysfs = moved("machine.sysfs", 14, "SysfsConfig", "params");
export const udevRules = moved("machine.udev.rules", 14, "UdevRulesConfig", "rules");
export const baseRuntimeSpec = moved("machine.baseRuntimeSpecOverrides", 14, "CRIBaseRuntimeSpecConfig", "overrides");

export const kernelModules: Section = {
  name: "machine.kernel.modules",
  since: 14,
  fields: { modules: dotted("machine.kernel.modules") },
  kinds: ["KernelModuleConfig"],
  lift: (machine) => ({
    modules: machine.documents("KernelModuleConfig").map((module) => pick(module, ["name", "parameters"])),
  }),
  lower({ modules }, out) {
    for (const module of mapsOf(modules)) out.emit("KernelModuleConfig", module);
  },
};

export const imageCache: Section = {
  name: "machine.features.imageCache",
  since: 14,
  fields: { cache: dotted("machine.features.imageCache") },
  kinds: ["ImageCacheConfig"],
  clashes: ["ImageCacheConfig"],
  lift(machine) {
    const document = first(machine, "ImageCacheConfig");
    return document && { cache: compact({ localEnabled: mapOf(document.local).enabled }) };
  },
  lower({ cache }, out) {
    const { localEnabled, ...others } = mapOf(cache);
    out.keepIfSet(["cache"], others);
    out.emitIfSet("ImageCacheConfig", { local: compact({ enabled: localEnabled }) });
  },
};

const CRI_PART = /^\/etc\/cri\/conf\.d\/([^/]+)\.part$/;

/** No `lift`: a CRICustomizationConfig is not a file with a place in the list. */
export const files: Section = {
  name: "machine.files",
  since: 14,
  fields: { files: dotted("machine.files") },
  kinds: ["CRICustomizationConfig"],
  lower({ files }, out) {
    const rest: Value[] = [];
    mapsOf(files).forEach((file, index) => {
      const name = CRI_PART.exec(textOf(file.path))?.[1];
      if (name && isSet(file.content) && (file.op === "create" || file.op === "overwrite")) {
        out.emit("CRICustomizationConfig", { name, content: file.content });
      } else if (rest.push(file) === 1) {
        out.warn(["files", index], "stays in v1alpha1, since only files in /etc/cri/conf.d have an equal document");
      }
    });
    out.rest = { files: rest };
  },
};
