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

/**
 * The real programs of the tests. One on PATH is used if its `version` output matches. `release` is its makers'
 * download, with `member` for the program's place in an archive.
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
    version: { args: ["--version"], pattern: /Version: 3\.([5-9]|\d\d)\./ },
    conda: "etcd",
    release: {
      url: `${github("etcd-io/etcd", ETCD)}/etcd-v${ETCD}-${system}-${arch}.tar.gz`,
      checksums: `${github("etcd-io/etcd", ETCD)}/SHA256SUMS`,
      member: `etcd-v${ETCD}-${system}-${arch}/etcd`,
    },
  },
};
