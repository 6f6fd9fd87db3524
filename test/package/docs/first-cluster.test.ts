// Follows docs/guide-first-cluster.md block by block, in an empty folder. It needs the npm registry.
// PACKAGE in the environment names a tarball or a git URL to install in place of the checkout's build.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mustRun, run, scratch } from "../../support/run";
import { manifest } from "../support";
import { readPage } from "./support";

const PAGE = "docs/guide-first-cluster.md";
const FILES = { yaml: "Pulumi.yaml", ts: "index.ts" };

/** Packs the build as it is. */
async function tarball() {
  const cwd = scratch({ "package.json": JSON.stringify({ ...manifest, scripts: {} }) });
  for (const name of manifest.files.filter((name) => !name.startsWith("!")))
    fs.cpSync(name, path.join(cwd, name), { recursive: true });
  return path.join(cwd, (await mustRun("npm", ["pack", "--silent"], { cwd })).stdout.trim());
}

/** A terminal: each block starts with the folder and the variables that the one before it left. */
class Terminal {
  output = "";

  constructor(env) {
    this.env = env;
    // An older npm lets @pulumi/kubernetes, which a git install fetches, run `pulumi` to download a plugin.
    this.guard = scratch({ pulumi: "#!/bin/sh\nexit 1\n" });
    fs.chmodSync(path.join(this.guard, "pulumi"), 0o755);
  }

  async type(commands) {
    this.commands = commands;
    const saved = path.join(this.guard, "env");
    const PATH = [...(commands.includes("npm install") ? [this.guard] : []), process.env.PATH].join(path.delimiter);
    const options = { cwd: this.env.PWD, env: { ...this.env, PATH } };
    this.output = (await mustRun("bash", ["-ec", `${commands}\nenv -0 > "$0"`, saved], options)).output;
    const entries = fs.readFileSync(saved, "utf8").split("\0").filter(Boolean);
    this.env = Object.fromEntries(entries.map((entry) => entry.split(/=([^]*)/, 2)));
  }

  /** Leaves a command running until the test ends, and returns its first line. */
  start(command) {
    return new Promise((resolve, reject) => {
      const started = (child) => {
        child.stdout.once("data", resolve);
        onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid)));
      };
      const running = run("bash", ["-c", command], { cwd: this.env.PWD, detached: true, started });
      running.then(({ output }) => reject(new Error(output)), reject);
    });
  }
}

test("the guide works word for word on the simulator", async () => {
  const end = fs.readFileSync(PAGE, "utf8").split("\n").indexOf("## Move to real machines");
  const blocks = readPage(PAGE).blocks.filter(({ line }) => line < end);
  const program = blocks.find(({ language }) => language === "ts").code;
  const addresses = (pattern) => [...program.matchAll(pattern)].map(([, address]) => address);

  // Pulumi must do without Kubernetes here, so this stands where its API would be, and notes who dials it.
  const dialled = [];
  const endpoint = net.createServer((socket) => (dialled.push(terminal.commands), socket.destroy()));
  const [apiPort] = addresses(/clusterEndpoint: "https:\/\/127\.0\.0\.1:(\d+)"/g);
  await once(endpoint.listen(Number(apiPort), "127.0.0.1"), "listening");
  onTestFinished(() => void endpoint.close());

  const folder = scratch();
  // Too many files for the synchronous clean-up, which would cut this worker off from vitest.
  onTestFinished(() => mustRun("rm", ["-rf", folder]));
  const terminal = new Terminal({
    PWD: folder,
    PACKAGE: process.env.PACKAGE ?? (await tarball()),
    PULUMI_HOME: scratch(),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
  });
  const inProject = (name) => path.join(terminal.env.PWD, name);
  const unindented = (text) => text.replace(/^ +/gm, "");

  for (const { language, code } of blocks) {
    if (language in FILES) fs.writeFileSync(inProject(FILES[language]), code);
    else if (language === "text") expect(unindented(terminal.output)).toContain(unindented(code));
    else if (language === "diff") {
      const [before, after] = code.split("\n").map((line) => line.slice(1));
      const text = fs.readFileSync(inProject(FILES.ts), "utf8");
      expect(text).toContain(before);
      fs.writeFileSync(inProject(FILES.ts), text.replace(before, after));
    } else if (code.includes("simulate"))
      expect(JSON.parse(await terminal.start(code)).nodes).toEqual(addresses(/node: "(.*?)"/g));
    else await terminal.type(code);
  }

  // Only a machine in maintenance mode answers without a talosconfig.
  for (const node of addresses(/node: "(.*?)"/g)) await terminal.type(`npx talos-fleet disks ${node}`);
  expect(dialled.filter((commands) => !commands.includes("talos-fleet status"))).toEqual([]);
}, 1_200_000);
