import os from "node:os";

const system = os.platform();
const arch = os.arch() === "x64" ? "amd64" : os.arch();

const PULUMI = "3.125.0";
const TALOS = "1.12.6";
const KUBERNETES = "1.34.1";
const ETCD = "3.6.5";

const github = (repository, version) => `https://github.com/${repository}/releases/download/v${version}`;

function kubernetesRelease(name) {
  const url = `https://dl.k8s.io/release/v${KUBERNETES}/bin/${system}/${arch}/${name}`;
  return { url, checksums: `${url}.sha256` };
}

/** Any release of this major that matches `minor` will do. It is installed as `node-MAJOR`, beside the user's own. */
function node(release, minor = /\d+/) {
  const [major] = release.split(".");
  const name = `node-v${release}-${system}-${os.arch()}`;
  const folder = `https://nodejs.org/dist/v${release}`;
  return {
    command: "node",
    version: { args: ["--version"], pattern: new RegExp(`^v${major}\\.(${minor.source})\\.`) },
    conda: `nodejs=${major}`,
    release: { url: `${folder}/${name}.tar.gz`, checksums: `${folder}/SHASUMS256.txt`, member: `${name}/bin/node` },
  };
}

/**
 * The real programs of the tests. One on PATH is used if its `version` output matches. `release` is its makers'
 * download, with `member` for the program's place in an archive. `command` is its own name, where the key differs.
 */
export const PROGRAMS = {
  pulumi: {
    version: { args: ["version"], pattern: /^v?3\.(12[5-9]|1[3-9]\d|[2-9]\d\d)\./ },
    conda: `pulumi-core=${PULUMI}`,
    release: {
      url: `${github("pulumi/pulumi", PULUMI)}/pulumi-v${PULUMI}-${system}-${os.arch()}.tar.gz`,
      checksums: `${github("pulumi/pulumi", PULUMI)}/pulumi-${PULUMI}-checksums.txt`,
      member: "pulumi/pulumi",
    },
  },
  talosctl: {
    // The tests compare bytes with this very release.
    version: { args: ["version", "--client"], pattern: new RegExp(`v${TALOS}\\s`) },
    conda: `talosctl=${TALOS}`,
    release: {
      url: `${github("siderolabs/talos", TALOS)}/talosctl-${system}-${arch}`,
      checksums: `${github("siderolabs/talos", TALOS)}/sha256sum.txt`,
    },
  },
  "kube-apiserver": {
    version: { args: ["--version"], pattern: /v1\.34\./ },
    conda: "kubernetes-server=1.34",
    release: kubernetesRelease("kube-apiserver"),
  },
  kubectl: {
    version: { args: ["version", "--client"], pattern: /v1\.3[3-5]\./ },
    conda: "kubernetes-client=1.34",
    release: kubernetesRelease("kubectl"),
  },
  etcd: {
    version: { args: ["--version"], pattern: /Version: 3\.([4-9]|\d\d)\./ },
    conda: "etcd",
    release: {
      url: `${github("etcd-io/etcd", ETCD)}/etcd-v${ETCD}-${system}-${arch}.tar.gz`,
      checksums: `${github("etcd-io/etcd", ETCD)}/SHA256SUMS`,
      member: `etcd-v${ETCD}-${system}-${arch}/etcd`,
    },
  },
  "node-20": node("20.20.2", /19|[2-9]\d/),
  "node-22": node("22.22.3"),
  "node-26": node("26.10.0"),
};
