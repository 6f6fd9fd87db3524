import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { during } from "../../support/e2e";
import { Stack } from "../../support/pulumi";
import { scratch } from "../../support/run";

export const FOLDER = path.resolve("plugin");
export const YES = ["--yes", "--skip-preview"];

/** A stack of Pulumi's real YAML host. After `setPassword`, its program may use the secret `${password}`. */
export async function yamlStack(simulator, files = {}, options = {}) {
  const head = { name: "test", runtime: "yaml", packages: { "talos-fleet": FOLDER } };
  const folder = scratch({ ...files, "Pulumi.yaml": stringify(head) });
  const stack = await Stack.in(folder, options);
  return Object.assign(stack, {
    setPassword(password) {
      head.config = { password: { type: "string", secret: true } };
      return stack.must(["config", "set", "--secret", "password", password]);
    },
    write(program) {
      const project = { ...head, ...program };
      fs.writeFileSync(path.join(folder, "Pulumi.yaml"), stringify(project, { aliasDuplicateObjects: false }));
      return stack;
    },
    /** What the simulator records during a command. */
    record: (command) => during(simulator, () => command(stack)),
  });
}

/** The events by which a machine is changed. */
export const changesAmong = (events) => events.filter(({ type }) => ["apply", "reset", "reboot"].includes(type));
