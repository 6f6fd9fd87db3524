// Builds programs from the Go module proxy, for machines that reach only registries.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { installFromConda } from "./conda.mjs";
import { execute, queue } from "./execute.mjs";
import { findOnPath, tools } from "./paths.mjs";

// Most of the code is cloud SDKs that no test runs, and they compile sooner without inlining and debug data.
// The last pattern that matches a package decides.
const COMPILER_FLAGS = ["all=-l -dwarf=false", "github.com/pulumi/pulumi/...=-dwarf=false", "std="];
// With GOTOOLCHAIN, a Go that is too old for a module takes a newer one from the module proxy.
const ENVIRONMENT = { CGO_ENABLED: "0", GOGC: "400", GOTOOLCHAIN: "auto", GOWORK: "off" };

// One build keeps every core busy, and the next finds their common libraries compiled.
const inTurn = queue();

async function findGo() {
  const prefix = path.join(tools, "go");
  const own = path.join(prefix, "bin/go");
  if (findOnPath("go")) return "go";
  if (fs.existsSync(own)) return own;
  if (!findOnPath("micromamba")) throw new Error("put Go on PATH, or install micromamba");
  await installFromConda("go>=1.26", prefix);
  return own;
}

let go;

/**
 * Builds the Go package `command` at `version` into `target`. `variables` are set by the linker. `librariesOf` names
 * modules whose newer versions of common libraries are taken, so that each library is compiled once.
 */
export async function buildWithGo({ command, version, variables = {}, librariesOf = [] }, target) {
  const program = await (go ??= findGo());
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "talos-fleet-go-"));
  const run = (...args) => execute(program, args, { cwd, env: ENVIRONMENT });
  const linkerFlags = ["-s", "-w", ...Object.entries(variables).map(([name, value]) => `-X ${name}=${value}`)];
  const flags = [`-ldflags=${linkerFlags.join(" ")}`, ...COMPILER_FLAGS.map((flag) => `-gcflags=${flag}`)];
  try {
    // `go install` refuses a module with `replace` lines, but it can be built as the tool of another module.
    fs.writeFileSync(path.join(cwd, "go.mod"), "module tools\n\ngo 1.24.0\n");
    for (const module of librariesOf) await run("get", module);
    await run("get", "-tool", `${command}@v${version}`);
    await inTurn(() => run("build", ...flags, "-o", target, command));
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}
