import { decodeText } from "../config/yaml";
import { ConfigError } from "../core/problem";
import { parseTalosconfig, type TalosContext } from "../pki";
import { Inputs } from "./config-input";
import type { TalosconfigFlags } from "./talosconfig-flags";

export async function readTalosconfig({ talosconfig, context }: TalosconfigFlags): Promise<TalosContext> {
  const { name, bytes } = await new Inputs().file(talosconfig);
  const text = decodeText(bytes, name);
  if (text.trim() === "[secret]") {
    const fix = "add --show-secrets to `pulumi stack output`";
    throw new ConfigError([{ source: { name }, message: "holds Pulumi's mask, not a talosconfig", fix }]);
  }
  return parseTalosconfig(text, { context, sourceName: name });
}

export function namesNoMachine({ name }: TalosContext): ConfigError {
  const message = `the talosconfig's context "${name}" names no machine`;
  return new ConfigError([{ message, fix: "add the control planes with `talosctl config endpoint`" }]);
}
