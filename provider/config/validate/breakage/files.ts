import { posix } from "node:path";
import { CRI_CUSTOMIZATION_FILE } from "../../reboot";
import type { Context } from "../context";
import type { Field } from "../field";

const STATIC_POD_FOLDER = "/etc/kubernetes/manifests";

/** Entries of `machine.files` that stop the boot. */
export function checkFiles(context: Context): void {
  for (const file of context.v1alpha1.get("machine", "files").sections()) checkFile(file, context);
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
