import { posix } from "node:path";
import { CRI_CUSTOMIZATION_FILE } from "../reboot";
import type { Context } from "./context";
import { type Field, forEachRepeat } from "./field";

const STATIC_POD_FOLDER = "/etc/kubernetes/manifests";

/** Configs that Talos accepts, and that then stop the node's boot or its API server. */
export function checkKnownBreakage(context: Context): void {
  for (const file of context.v1alpha1.get("machine", "files").sections()) checkFile(file, context);

  const plugins = context.v1alpha1.get("cluster", "apiServer", "admissionControl").sections();
  for (const plugin of [...plugins, ...context.all("KubeAdmissionControlConfig")]) {
    if (plugin.get("name").is("PodSecurity")) checkExemptions(plugin.get("configuration", "exemptions"));
  }
}

function checkFile(file: Field, context: Context): void {
  const [op, path] = [file.get("op"), file.get("path")];
  if (op.isNot("create", "append", "overwrite")) {
    op.error(
      `${op.empty ? "a file needs an op" : `${op.quoted} is not a file operation`}, or the node fails to boot`,
      "set op to create, append or overwrite",
    );
  }
  if (op.is("create") && path.text !== undefined && !canCreate(path.text)) {
    const etcFile = context.release.etcFileDocument ? "; for a new file in /etc, use an EtcFileConfig document" : "";
    path.error(
      `op: create works only under /var, so ${path.quoted} makes the node fail to boot`,
      `move the file under /var, or use op: overwrite or append if it exists already${etcFile}`,
    );
  }
}

function canCreate(path: string): boolean {
  if (path === CRI_CUSTOMIZATION_FILE || posix.dirname(posix.normalize(path)) === STATIC_POD_FOLDER) return true;
  // Talos goes by the first segment as written, and the write must then land in /var too.
  return /^\/*var\//.test(path) && posix.normalize(`/${path}`).startsWith("/var/");
}

function checkExemptions(exemptions: Field): void {
  for (const list of ["namespaces", "runtimeClasses", "usernames"]) {
    forEachRepeat(exemptions.get(list).items, (repeat, first) =>
      repeat.error(
        `${repeat.quoted} is exempted from PodSecurity twice, and kube-apiserver does not start with a duplicate`,
        "leave it out of the patch: lists append, and the generated config already exempts the namespace kube-system",
        first,
      ),
    );
  }
}
