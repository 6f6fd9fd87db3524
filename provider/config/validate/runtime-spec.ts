import { isList, isMapping } from "../../core/value";
import { isUnknown } from "../../core/unknown";
import type { Field } from "./field";

/** `[T]` is a list, and `{ "*": T }` a map. */
type Shape = keyof typeof INTEGERS | "string" | "boolean" | readonly [Shape] | { readonly [key: string]: Shape };

const INTEGERS = {
  int32: [-(2 ** 31), 2 ** 31 - 1],
  int64: [-(2 ** 63), 2 ** 63],
  uint16: [0, 2 ** 16 - 1],
  uint32: [0, 2 ** 32 - 1],
  uint64: [0, 2 ** 64],
} as const;

const each = (keys: string, shape: Shape) => Object.fromEntries(keys.split(" ").map((key) => [key, shape]));

const STRINGS: Shape = ["string"];
const ID_MAPPINGS = each("uidMappings gidMappings", [each("containerID hostID size", "uint32")]);
const DEVICE_NUMBER = each("major minor", "int64");
const WEIGHTS = each("weight leafWeight", "uint16");

const PROCESS: Shape = {
  ...each("terminal noNewPrivileges", "boolean"),
  ...each("commandLine cwd apparmorProfile selinuxLabel", "string"),
  ...each("args env", STRINGS),
  consoleSize: each("height width", "uint64"),
  user: { ...each("uid gid umask", "uint32"), additionalGids: ["uint32"], username: "string" },
  capabilities: each("bounding effective inheritable permitted ambient", STRINGS),
  rlimits: [{ type: "string", ...each("hard soft", "uint64") }],
  oomScoreAdj: "int64",
  scheduler: {
    policy: "string",
    flags: STRINGS,
    ...each("nice priority", "int32"),
    ...each("runtime deadline period", "uint64"),
  },
  ioPriority: { class: "string", priority: "int64" },
  execCPUAffinity: each("initial final", "string"),
};

const RESOURCES: Shape = {
  devices: [{ allow: "boolean", ...each("type access", "string"), ...DEVICE_NUMBER }],
  memory: {
    ...each("limit reservation swap kernel kernelTCP", "int64"),
    ...each("disableOOMKiller useHierarchy checkBeforeUpdate", "boolean"),
    swappiness: "uint64",
  },
  cpu: {
    ...each("shares burst period realtimePeriod", "uint64"),
    ...each("quota realtimeRuntime idle", "int64"),
    ...each("cpus mems", "string"),
  },
  pids: { limit: "int64" },
  blockIO: {
    ...WEIGHTS,
    weightDevice: [{ ...DEVICE_NUMBER, ...WEIGHTS }],
    ...each("throttleReadBpsDevice throttleWriteBpsDevice throttleReadIOPSDevice throttleWriteIOPSDevice", [
      { ...DEVICE_NUMBER, rate: "uint64" },
    ]),
  },
  hugepageLimits: [{ pageSize: "string", limit: "uint64" }],
  network: { classID: "uint32", priorities: [{ name: "string", priority: "uint32" }] },
  rdma: { "*": each("hcaHandles hcaObjects", "uint32") },
  unified: { "*": "string" },
};

const SECCOMP: Shape = {
  ...each("defaultAction listenerPath listenerMetadata", "string"),
  ...each("architectures flags", STRINGS),
  defaultErrnoRet: "uint64",
  syscalls: [
    {
      names: STRINGS,
      action: "string",
      errnoRet: "uint64",
      args: [{ ...each("index value valueTwo", "uint64"), op: "string" }],
    },
  ],
};

/** The OCI runtime specification's types, for the parts that Linux reads. */
const SPEC: Shape = {
  ...each("ociVersion hostname domainname", "string"),
  ...each("solaris windows vm zos", {}),
  process: PROCESS,
  root: { path: "string", readonly: "boolean" },
  mounts: [{ ...each("destination type source", "string"), options: STRINGS, ...ID_MAPPINGS }],
  hooks: each("prestart createRuntime createContainer startContainer poststart poststop", [
    { path: "string", ...each("args env", STRINGS), timeout: "int64" },
  ]),
  annotations: { "*": "string" },
  linux: {
    ...ID_MAPPINGS,
    ...each("cgroupsPath rootfsPropagation mountLabel", "string"),
    ...each("maskedPaths readonlyPaths", STRINGS),
    sysctl: { "*": "string" },
    resources: RESOURCES,
    namespaces: [each("type path", "string")],
    devices: [{ ...each("path type", "string"), ...DEVICE_NUMBER, ...each("fileMode uid gid", "uint32") }],
    seccomp: SECCOMP,
    intelRdt: each("closID l3CacheSchema memBwSchema", "string"),
    personality: { domain: "string", flags: STRINGS },
    timeOffsets: { "*": { secs: "int64", nanosecs: "uint32" } },
  },
};

/** Talos reads the overrides as Go reads JSON: case does not count in keys, and other keys and nulls are ignored. */
export function checkRuntimeSpec(overrides: Field): void {
  checkShape(overrides, SPEC);
}

function checkShape(field: Field, shape: Shape): void {
  const { value } = field;
  if (field.absent || isUnknown(value)) return;
  const refuse = (what: string) => field.error("has the wrong type for the OCI runtime spec", `make it ${what}`);

  if (shape === "string" || shape === "boolean") {
    if (typeof value !== shape) refuse(shape === "string" ? "a string, by quoting it" : "true or false");
  } else if (typeof shape === "string") {
    const [min, max] = INTEGERS[shape];
    const fits = Number.isInteger(field.number) && field.number >= min && field.number <= max;
    if (!fits) refuse(`a whole number that fits ${shape}`);
  } else if (isListShape(shape)) {
    if (!isList(value)) refuse("a list");
    for (const item of field.items) checkShape(item, shape[0]);
  } else {
    if (!isMapping(value)) refuse("a map");
    for (const entry of field.entries) {
      const key = String(entry.key).toLowerCase();
      const known = Object.entries(shape).find(([name]) => name === "*" || name.toLowerCase() === key);
      if (known) checkShape(entry, known[1]);
    }
  }
}

const isListShape = (shape: Shape): shape is readonly [Shape] => Array.isArray(shape);
