import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { during } from "../../support/e2e";
import { Stack } from "../../support/pulumi";
import { scratch } from "../../support/run";

export const EXECUTABLE = path.resolve("plugin/pulumi-resource-talos-fleet");

/** A stack of Pulumi's real YAML host, with the plugin from `source`. Its program may use the secret `${password}`. */
export async function yamlStack(simulator, source, files = {}) {
  const head = { name: "test", runtime: "yaml", config: { password: { type: "string", secret: true } } };
  const folder = scratch({ ...files, "Pulumi.yaml": stringify({ ...head, packages: { "talos-fleet": source } }) });
  const stack = await Stack.in(folder);
  return Object.assign(stack, {
    setPassword: (password) => stack.must(["config", "set", "--secret", "password", password]),
    write(program) {
      const project = { ...head, packages: { "talos-fleet": source }, ...program };
      fs.writeFileSync(path.join(folder, "Pulumi.yaml"), stringify(project, { aliasDuplicateObjects: false }));
      return stack;
    },
    /** What the simulator records during a command. */
    record: (command) => during(simulator, () => command(stack)),
  });
}

/** The events by which a machine is changed. */
export const changesAmong = (events) => events.filter(({ type }) => ["apply", "reset", "reboot"].includes(type));
