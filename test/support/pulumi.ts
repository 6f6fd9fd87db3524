import fs from "node:fs";
import path from "node:path";
import { localBackend } from "../../scripts/tools/local-backend.mjs";
import { run, scratch } from "./run";

const PREAMBLE = `
const pulumi = require("@pulumi/pulumi");
const talos = require("pulumi-talos-fleet");
const settings = require("./settings.json");
`;

/** The checkout's packages, unless the test names the node_modules of another `install`. */
function linkPackages(modules, install) {
  if (install) return fs.symlinkSync(install, modules);
  fs.mkdirSync(modules);
  fs.symlinkSync(path.resolve("."), path.join(modules, "pulumi-talos-fleet"));
  fs.symlinkSync(path.resolve("node_modules/@pulumi"), path.join(modules, "@pulumi"));
}

/** A stack of the real `pulumi`, on a backend of its own. */
export class Stack {
  /** All that `pulumi` has printed, but for the commands that were asked to show secrets. */
  transcript = "";

  /** `program` is JavaScript that sees `pulumi`, `talos` and `settings`. It runs against the built package. */
  static async create(program, settings = {}, options = {}) {
    const folder = scratch({
      "Pulumi.yaml": "name: test\nruntime: { name: nodejs, options: { typescript: false } }\n",
      "package.json": "{}",
      "index.js": PREAMBLE + program,
    });
    linkPackages(path.join(folder, "node_modules"), options.modules);
    return (await Stack.in(folder, options)).set(settings);
  }

  /** A stack of the project in `folder`. */
  static async in(folder, { env, passphrase, name = "test" } = {}) {
    const stack = new Stack(folder, { ...localBackend(scratch(), passphrase), ...env });
    await stack.must(["stack", "init", name]);
    return stack;
  }

  constructor(folder, env) {
    Object.assign(this, { folder, env, settings: {} });
  }

  /** Changes some of the program's `settings`. */
  set(settings) {
    Object.assign(this.settings, settings);
    fs.writeFileSync(path.join(this.folder, "settings.json"), JSON.stringify(this.settings));
    return this;
  }

  async pulumi(args, options = {}) {
    const flags = ["--non-interactive", "--color", "never"];
    const result = await run("pulumi", [...args, ...flags], { cwd: this.folder, env: this.env, ...options });
    if (!args.includes("--show-secrets")) this.transcript += result.output;
    return result;
  }

  async #expect(succeeds, args) {
    const { code, output } = await this.pulumi(args);
    if ((code === 0) !== succeeds) throw new Error(`pulumi ${args.join(" ")} exited with ${code}:\n${output}`);
    return output;
  }

  /** The output of a command that has to succeed. */
  must = (args) => this.#expect(true, args);
  /** The output of a command that has to fail. */
  mustFail = (args) => this.#expect(false, args);

  preview = (...flags) => this.must(["preview", ...flags]);
  previewFails = () => this.mustFail(["preview"]);
  previewsNoChange = () => this.preview("--expect-no-changes");
  up = (...flags) => this.must(["up", "--yes", "--skip-preview", ...flags]);
  upFails = (...flags) => this.mustFail(["up", "--yes", "--skip-preview", ...flags]);
  refresh = (...flags) => this.must(["refresh", "--yes", "--skip-preview", ...flags]);
  destroy = () => this.must(["destroy", "--yes", "--skip-preview"]);

  async #json(args) {
    const { code, stdout, output } = await this.pulumi(args);
    if (code !== 0) throw new Error(output);
    return JSON.parse(stdout);
  }

  outputs = () => this.#json(["stack", "output", "--json", "--show-secrets"]);
  /** The exported state, with its secrets encrypted. */
  state = () => this.#json(["stack", "export"]);

  /** The URN of a resource of this package, by its kind and name. */
  async urn(kind, name) {
    return (await this.resources(kind)).find(({ urn }) => urn.endsWith(`::${name}`)).urn;
  }

  /** The state of the resources of one kind, such as `ConfigApply`. */
  async resources(kind) {
    const { resources = [] } = (await this.state()).deployment;
    return resources.filter(({ type }) => type === `pulumi-nodejs:dynamic/talos:${kind}`);
  }
}
