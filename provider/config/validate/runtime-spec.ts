import { isList, isMapping } from "../../core/value";
import { isUnknown } from "../../core/unknown";
import type { Field } from "./field";

/** `[T]` is a list, and `{ "*": T }` a map. */
type Shape = keyof typeof INTEGERS | "string" | "boolean" | readonly [Shape] | { readonly [key: string]: Shape };

const INTEGERS = {
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint16: [0n, 2n ** 16n - 1n],
  uint32: [0n, 2n ** 32n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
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
  checkFinite(overrides);
  checkShape(overrides, SPEC);
}

function checkFinite(field: Field): void {
  if (typeof field.value === "number" && !Number.isFinite(field.value)) {
    field.error("the OCI runtime spec is JSON, which has no such number", "give a finite number");
  }
  [...field.items, ...field.entries].forEach(checkFinite);
}

function checkShape(field: Field, shape: Shape): void {
  const { value } = field;
  if (field.absent || isUnknown(value)) return;
  const refuse = (what: string) => field.error("has the wrong type for the OCI runtime spec", `make it ${what}`);

  if (shape === "string" || shape === "boolean") {
    if (typeof value !== shape) refuse(shape === "string" ? "a string, by quoting it" : "true or false");
  } else if (typeof shape === "string") {
    const [min, max] = INTEGERS[shape];
    // JSON has a large float in its shortest digits, which are not its exact value.
    const digits = typeof value === "number" || typeof value === "bigint" ? String(value) : "";
    const fits = /^-?\d+$/.test(digits) && BigInt(digits) >= min && BigInt(digits) <= max;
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
