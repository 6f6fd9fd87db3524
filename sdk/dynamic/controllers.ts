import { CONTROLLER_OPTIONS, type ControllerOptions } from "../../provider/controllers/settings";
import { anything } from "../../provider/core/shape";
import { type Arguments, readArguments } from "../../provider/resources/arguments";

/** Reads a resource's own arguments, and gathers the controllers' under `options`, for `readSettings` to check. */
export function readWithControllerOptions<T>(
  values: Readonly<Record<string, unknown>>,
  { fields, required }: Arguments,
) {
  const others = Object.fromEntries(CONTROLLER_OPTIONS.map((key) => [key, anything]));
  const entries = Object.entries(readArguments<object>(values, { fields: { ...fields, ...others }, required }));
  const options = Object.fromEntries(
    entries.filter(([key, value]) => key in others && value !== null),
  ) as ControllerOptions;
  return { ...(Object.fromEntries(entries.filter(([key]) => !(key in others))) as T), options };
}
