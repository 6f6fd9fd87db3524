import type { Context } from "../context";
import { checkEncryptionKeys } from "../documents/volumes";
import { type Field, forEachRepeat } from "../field";

const USE_A_SCHEMATIC = "put it in an Image Factory schematic, and install that image";

export function checkInstall(install: Field, context: Context): void {
  const extensions = install.get("extensions");
  forEachRepeat(
    extensions.items.map((extension) => extension.get("image")),
    (repeat, first) => repeat.error(`the extension ${repeat.quoted} is listed twice`, "list it once", first),
  );
  if (extensions.filled && context.release.deprecatesInstallExtensions)
    extensions.warn("is deprecated", USE_A_SCHEMATIC);

  if (context.mode !== "metal") return;
  if (install.absent) {
    if (context.release.metalNeedsInstall)
      install.error("is required in metal mode", "set installDisk, or use mode cloud");
    return;
  }
  const [disk, selector] = [install.get("disk"), install.get("diskSelector")];
  if (disk.empty && selector.absent) {
    disk.error("metal mode needs a disk to install to", "set installDisk, machine.install.disk or diskSelector");
  }
  if (context.release.celDiskSelector) {
    const name = selector.get("name");
    if (name.filled) name.error("a disk can no longer be selected by name", "use model, serial, wwid or busPath");
    selector.get("type").expectOneOf(["", "ssd", "hdd", "nvme", "sd"]);
  }
  const [kernelArgs, fromImage] = [install.get("extraKernelArgs"), install.get("grubUseUKICmdline")];
  if (kernelArgs.filled && fromImage.filled) {
    kernelArgs.error(
      "extraKernelArgs cannot be used while grubUseUKICmdline is true",
      `set machine.install.grubUseUKICmdline: false, or ${USE_A_SCHEMATIC}`,
      fromImage,
    );
  }
}

export function checkDisks(machine: Field): void {
  for (const disk of machine.get("disks").sections()) {
    const partitions = disk.get("partitions").sections();
    const last = partitions.findLastIndex((partition) => partition.present);
    for (const size of partitions.slice(0, Math.max(last, 0)).map((partition) => partition.get("size"))) {
      if (size.empty) size.error("only the last partition may fill the disk", "give this one a size, or move it last");
    }
  }
  for (const partition of ["state", "ephemeral"]) {
    const encryption = machine.get("systemDiskEncryption", partition);
    if (encryption.present) checkEncryptionKeys(encryption.get("keys"));
  }
}
