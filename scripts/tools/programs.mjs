import os from "node:os";

const system = os.platform();
const arch = os.arch() === "x64" ? "amd64" : os.arch();

const PULUMI = "3.277.0";
const OLDEST_PULUMI = "3.125.0";
const PULUMI_YAML = "1.36.0";
const TALOS = "1.12.6";
const KUBERNETES = "1.34.1";
// From 3.6, etcdctl no longer restores a snapshot.
const ETCD = "3.5.21";
const SOPS = "3.13.3";
const AGE = "1.3.1";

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
    endToEnd: true,
    version: { args: ["--version"], pattern: new RegExp(`^v${major}\\.(${minor.source})\\.`) },
    conda: `nodejs=${major}`,
    release: { url: `${folder}/${name}.tar.gz`, checksums: `${folder}/SHASUMS256.txt`, members: [`${name}/bin/node`] },
  };
}

/** The whole release, since the engine looks for its language hosts beside itself. */
const pulumiRelease = (version) => ({
  url: `${github("pulumi/pulumi", version)}/pulumi-v${version}-${system}-${os.arch()}.tar.gz`,
  checksums: `${github("pulumi/pulumi", version)}/pulumi-${version}-checksums.txt`,
  members: ["pulumi"],
});

const engine = (version) => ({
  command: "pulumi",
  endToEnd: true,
  isEngine: true,
  version: { args: ["version"], pattern: new RegExp(`^v?${version}\\s`) },
  release: pulumiRelease(version),
});

const etcdRelease = `etcd-v${ETCD}-${system}-${arch}`;
const etcd = (args, pattern) => ({
  folder: "etcd",
  version: { args, pattern },
  conda: "etcd<3.6",
  release: {
    url: `${github("etcd-io/etcd", ETCD)}/${etcdRelease}.tar.gz`,
    checksums: `${github("etcd-io/etcd", ETCD)}/SHA256SUMS`,
    members: [`${etcdRelease}/etcd`, `${etcdRelease}/etcdctl`],
  },
});

/** Its makers publish no checksum file, and conda-forge's build prints no version. */
const age = (name) => ({
  folder: "age",
  version: { args: ["--version"], pattern: /\S/ },
  conda: `age=${AGE}`,
  go: { command: `filippo.io/age/cmd/${name}`, version: AGE },
});

/**
 * The real programs of the tests, by the name that each has in .tools/bin.
 *
 * - `version`: a copy is used if its output for `args` matches. One without is Pulumi's to run, and gets no link.
 * - `release`, `conda`, `go`: where it comes from, in that order. `members` are files or folders of an archive.
 * - `command`: its own name, where the key differs. `folder`: its folder in .tools, where the key differs.
 * - `endToEnd`: the unit and integration tests do without it.
 * - `isEngine`: a Pulumi CLI. One on PATH is not used, since helpers may have to be put beside it.
 */
export const PROGRAMS = {
  pulumi: {
    ...engine(PULUMI),
    go: {
      command: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
      version: PULUMI,
      variables: { "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": `v${PULUMI}` },
    },
  },
  "pulumi-3.125": { ...engine(OLDEST_PULUMI), conda: `pulumi-core=${OLDEST_PULUMI}` },
  "pulumi-language-yaml": {
    folder: "pulumi",
    endToEnd: true,
    release: pulumiRelease(PULUMI),
    go: {
      command: "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
      version: PULUMI_YAML,
      variables: { "github.com/pulumi/pulumi-yaml/pkg/version.Version": `v${PULUMI_YAML}` },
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
  etcd: etcd(["--version"], /Version: 3\.([4-9]|\d\d)\./),
  etcdctl: etcd(["version"], /version: 3\.[45]\./),
  sops: {
    version: { args: ["--version", "--disable-version-check"], pattern: new RegExp(`^sops ${SOPS}\\s`) },
    release: {
      url: `${github("getsops/sops", SOPS)}/sops-v${SOPS}.${system}.${arch}`,
      checksums: `${github("getsops/sops", SOPS)}/sops-v${SOPS}.checksums.txt`,
    },
    go: {
      command: "github.com/getsops/sops/v3/cmd/sops",
      version: SOPS,
      librariesOf: [`github.com/pulumi/pulumi/pkg/v3@v${PULUMI}`],
    },
  },
  age: age("age"),
  "age-keygen": age("age-keygen"),
  "node-20": node("20.20.2", /19|[2-9]\d/),
  "node-22": node("22.22.3"),
  "node-26": node("26.10.0"),
};
