export { applyPatches, applyStep, finishRun, type Patched } from "./apply";
export { History, type Explanation, type Write } from "./history";
export { ParsedPatch, type NamedPatch, type Operation, type Patch, type PatchContent, type PatchFormat } from "./input";
export { readPatch, readPatches } from "./read";
export { startRun, type Change, type Deletion, type Run, type Step, type StrategicStep } from "./step";
export type { ConfigPatch, ConfigPatchContent } from "./input";
