// Serves the look-ups as the plugin's functions.
import type * as pulumi from "@pulumi/pulumi";
import { Secrecy } from "../../provider/config/redact";
import type { Shape } from "../../provider/core/shape";
import type { Properties } from "../../provider/resources/serve";
import { LOOKUPS } from "../catalogue";
import { tokenOf } from "../catalogue/entry";
import { look } from "../lookups/lookup";
import { concealWhere, reveal, secretsIn } from "./wire-secrets";

/** The result is secret if an argument is, but for one such as `secrets`, which only opens the connection. */
export async function invoke(token: string, args: Properties): Promise<pulumi.provider.InvokeResult> {
  const lookup = LOOKUPS.find(({ name }) => tokenOf(name) === token);
  if (!lookup) throw new Error(`this release of the plugin has no function ${token}`);
  const { fields } = lookup.args as Shape & { type: "object" };
  const secrets = secretsIn(args);
  const isSecret = secrets.some(({ path: [key] }) => !fields[key!]?.secret);
  try {
    const result = await look(lookup, reveal(args));
    return { outputs: concealWhere(reveal({ ...result }), () => isSecret) };
  } catch (error) {
    throw Secrecy.of(secrets).scrubError(error);
  }
}
