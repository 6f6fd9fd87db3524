import type { Effective } from "./effective";
import { checkKubeletRanges } from "./kubelet-ranges";
import { KUBELET_SCHEMA, KubeletSettings } from "./kubelet-settings";
import { parseBool, type Program } from "./programs";
import { mismatches } from "./schema";

/** What the kubelet demands of the kernel, since Talos sets `protectKernelDefaults`. */
const PROTECTED_SYSCTLS = new Map([
  ["vm.overcommit_memory", 1],
  ["vm.panic_on_oom", 0],
  ["kernel.panic", 10],
  ["kernel.panic_on_oops", 1],
  ["kernel.keys.root_maxkeys", 1_000_000],
  ["kernel.keys.root_maxbytes", 25_000_000],
]);

/** A kubelet that Talos cannot configure, or that exits as it starts. */
export function checkKubelet(config: Effective): void {
  const { kubelet } = config.programs;
  if (!kubelet) return;
  checkSysctls(config, kubelet);
  if (kubelet.config.empty && kubelet.args.empty) return;

  const schema = KUBELET_SCHEMA.at(config.talos.kubernetesTypes);
  for (const { field, message, fix } of schema ? mismatches(kubelet.config, "KubeletConfiguration", schema) : []) {
    field.error(`${message}, so Talos does not start the kubelet`, fix);
  }
  const own = KUBELET_SCHEMA.at(kubelet.minor);
  if (own) checkKubeletRanges(new KubeletSettings(kubelet, own));
}

function checkSysctls({ context }: Effective, kubelet: Program): void {
  const protects = kubelet.argument("protect-kernel-defaults");
  if (context.mode === "container" || !(protects.absent || parseBool(protects.text))) return;
  const maps = [
    context.v1alpha1.get("machine", "sysctls"),
    ...context.all("SysctlConfig").map((it) => it.get("params")),
  ];
  const sysctls = new Map(maps.flatMap((map) => map.entries).map((it) => [String(it.key).replaceAll("/", "."), it]));
  for (const [name, sysctl] of sysctls) {
    const wanted = PROTECTED_SYSCTLS.get(name);
    if (wanted === undefined || !/^\s*-?\d+\s*$/.test(sysctl.text ?? "") || Number(sysctl.text) === wanted) continue;
    sysctl.error(`the kubelet does not start unless ${name} is ${wanted}`, `remove it, or set it to "${wanted}"`);
  }
}
