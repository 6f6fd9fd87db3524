import { isUnknown } from "../../core/unknown";
import type { KernelArguments } from "./options";
import { either, flag, listOf, mapOf, text, type Shape } from "../../core/shape";

export const kernelArgumentsOf = (argument: Shape) =>
  either(listOf(argument), mapOf({ ...either(flag, argument), whenEmpty: true }));
export const kernelArgumentsShape = kernelArgumentsOf(text);

/** The list that a map of kernel arguments stands for: `key=value`, or the bare key for `true` and `null`. */
export function kernelArgumentList(args: KernelArguments): readonly string[] {
  if (Array.isArray(args) || isUnknown(args)) return args as readonly string[];
  return Object.entries(args).map(([key, value]) => (value === true || value === null ? key : `${key}=${value}`));
}
