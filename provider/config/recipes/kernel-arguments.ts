import { isUnknown } from "../unknown";
import type { KernelArguments } from "./options";
import { either, flag, listOf, mapOf, text } from "./shape";

export const kernelArgumentsShape = either(listOf(text), mapOf(either(flag, text)));

/** The list that a map of kernel arguments stands for: `key=value`, or the bare key for `true` and `null`. */
export function kernelArgumentList(args: KernelArguments): readonly string[] {
  if (Array.isArray(args) || isUnknown(args)) return args as readonly string[];
  return Object.entries(args).map(([key, value]) => (value === true || value === null ? key : `${key}=${value}`));
}
