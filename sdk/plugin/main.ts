// The program behind `pulumi-resource-talos-fleet`. The engine starts it once for each run, so it has one session.
import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { realEnvironment } from "../../provider/operations/environment";
import { Session } from "../../provider/operations/session";
import { providersOf } from "../../provider/resources";
import { allowNullBesideOutputs } from "../inputs/resolve";
import { componentsOf } from "./components";
import { invoke } from "./lookups";
import { pluginSchema } from "./schema";
import { stepsOf } from "./steps";

const args = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(require.resolve("../../../package.json"), "utf8")) as { version: string };

const engine = args.at(-1);
if (engine === undefined || !/:\d+$/.test(engine)) {
  console.error(`This is the Pulumi plugin of pulumi-talos-fleet ${version}. Give its path to \`pulumi package add\`.`);
  process.exit(2);
}

// Pulumi hides a plugin's stderr, and its SDK connects to the engine only for the length of a `construct`.
pulumi.runtime.resetOptions("", "", -1, engine, "", false, "");
let delivering: Promise<unknown> = Promise.resolve();
function say(line: string): void {
  const warning = /^warning: (.*)$/s.exec(line)?.[1];
  delivering = warning === undefined ? pulumi.log.info(line) : pulumi.log.warn(warning);
}

let isCancelled = false;
const session = new Session(realEnvironment({ say, isCancelled: () => isCancelled }));

// A killed engine cannot end its plugins, and nothing that they did from then on would reach the state.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && process.exit(1), 250).unref();

allowNullBesideOutputs();
void pulumi.provider.main(
  {
    version,
    getSchema: () => Promise.resolve(JSON.stringify(pluginSchema(version))),
    construct: componentsOf(),
    invoke,
    ...stepsOf(providersOf(session), () => delivering),
    cancel: () => Promise.resolve(void (isCancelled = true)),
  },
  args,
);
