// Renders, patches and validates COUNT control-plane configs from SECRETS, in a process of its own.
// With `options` after the contract, each node also has a base config of its own.
const fs = require("node:fs");
const { parseSecrets, renderConfig } = require("pulumi-talos-fleet/config");
const { patchOf } = require("./nodes.cjs");

const [file, count, talosVersion, variety] = process.argv.slice(2);
const secrets = parseSecrets(fs.readFileSync(file, "utf8"));
let bytes = 0;
for (let index = 0; index < Number(count); index++) {
  const { text } = renderConfig({
    secrets,
    clusterName: "bench",
    clusterEndpoint: "https://127.0.0.1:6443",
    machineType: "controlplane",
    talosVersion,
    kubernetesVersion: "1.34.1",
    hostname: `node-${index}`,
    patches: [patchOf(index)],
    ...(variety === "options" && {
      installDisk: `/dev/disk/by-id/${index}`,
      additionalSans: [`api-${index}.example.com`],
    }),
  });
  bytes += Buffer.byteLength(text);
}
console.log(bytes);
