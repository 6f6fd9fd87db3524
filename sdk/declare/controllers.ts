import { CONTROLLER_OPTIONS, type ControllerOptions } from "../../provider/controllers/settings";
import type { Arguments } from "../inputs/arguments";

/** Finishes reading the arguments, and returns those that are the controllers' own, for `readSettings` to check. */
export function controllerOptions(read: Arguments): ControllerOptions {
  const entries = CONTROLLER_OPTIONS.map((key) => [key, read.optional(key, (value) => value)] as const);
  read.finish();
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
