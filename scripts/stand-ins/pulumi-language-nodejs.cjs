#!/usr/bin/env node
// Stands in for Pulumi's Node.js language host: it starts a program or a policy pack with its own @pulumi/pulumi.
const { spawn } = require("node:child_process");
const grpc = require("@grpc/grpc-js");
const { Empty } = require("google-protobuf/google/protobuf/empty_pb");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const { GetRequiredPluginsResponse, RunPluginResponse, RunResponse } = require("@pulumi/pulumi/proto/language_pb");
const { PluginInfo } = require("@pulumi/pulumi/proto/plugin_pb");

const engine = process.argv.at(-1);
const ALREADY_REPORTED = 32;

const programs = new Set();

/** As in the real host, the engine's `Cancel` reaches a program as SIGINT. */
function cancel(_call, reply) {
  for (const program of programs) program.kill("SIGINT");
  reply(null, new Empty());
}

function run(call, reply) {
  const { request } = call;
  const pwd = request.getPwd();
  const options = request.getInfo()?.getOptions()?.toJavaScript() ?? {};
  const flags = {
    monitor: request.getMonitorAddress(),
    engine,
    project: request.getProject(),
    stack: request.getStack(),
    organization: request.getOrganization(),
    pwd,
    parallel: request.getParallel(),
  };
  const args = [
    ...(options.nodeargs?.split(" ") ?? []),
    require.resolve("@pulumi/pulumi/cmd/run", { paths: [pwd] }),
    ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    ...(request.getDryrun() ? ["--dry-run"] : []),
    request.getProgram() || ".",
  ];
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: String(options.typescript ?? true),
  };
  const program = spawn("node", args, { cwd: pwd, env, stdio: ["ignore", "inherit", "inherit"] });
  programs.add(program);
  call.on("cancelled", () => program.kill("SIGINT"));
  program.on("close", (code) => {
    programs.delete(program);
    const response = new RunResponse();
    if (code === ALREADY_REPORTED) response.setBail(true);
    else if (code !== 0) response.setError(`Program exited with non-zero exit code: ${code ?? -1}`);
    reply(null, response);
  });
}

/** Starts a policy pack, or a provider that is written for Node.js. A pack is not told the stack's configuration. */
function runPlugin(call) {
  const { request } = call;
  const folder = request.getInfo().getProgramDirectory();
  const options = request.getInfo().getOptions()?.toJavaScript() ?? {};
  const isPolicy = request.getKind() === "analyzer";
  const launcher = require.resolve(`@pulumi/pulumi/cmd/${isPolicy ? "run-policy-pack" : "run-plugin"}`, {
    paths: [folder],
  });
  const args = isPolicy ? [...request.getArgsList(), folder] : [folder, ...request.getArgsList()];
  const env = {
    ...Object.fromEntries(request.getEnvList().map((line) => line.split(/=(.*)/s, 2))),
    PULUMI_NODEJS_TYPESCRIPT: String(options.typescript ?? true),
  };
  const cwd = isPolicy ? folder : request.getPwd();
  const plugin = spawn("node", [launcher, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  plugin.stdout.on("data", (bytes) => call.write(new RunPluginResponse().setStdout(bytes)));
  plugin.stderr.on("data", (bytes) => call.write(new RunPluginResponse().setStderr(bytes)));
  call.on("cancelled", () => plugin.kill("SIGKILL"));
  plugin.on("close", (code) => {
    if (code !== 0) call.write(new RunPluginResponse().setExitcode(code ?? -1));
    call.end();
  });
}

const server = new grpc.Server();
server.addService(LanguageRuntimeService, {
  run,
  runPlugin,
  cancel,
  getPluginInfo: (_call, reply) => reply(null, new PluginInfo()),
  getRequiredPlugins: (_call, reply) => reply(null, new GetRequiredPluginsResponse()),
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(port);
});

// The pipe closes when the engine ends, even by SIGKILL.
process.stdin.on("end", () => server.tryShutdown(() => {})).resume();
