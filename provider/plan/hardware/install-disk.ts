import { posix } from "node:path";
import { diskSelectorMatch } from "../../config/translate/selectors";
import type { Context } from "../../config/validate/context";
import type { Field } from "../../config/validate/field";
import { hasUnknown } from "../../core/unknown";
import { isMapping } from "../../core/value";
import type { DiskFacts } from "./facts";
import { matchesDisk } from "./selectors";

const isWritable = (disk: DiskFacts) => !disk.readonly && !disk.cdrom;

function listed(disks: readonly DiskFacts[]): string {
  const described = disks.filter(isWritable).map(({ devPath, prettySize, transport, model, serial }) => {
    return `${devPath} (${[prettySize, transport, model, serial && `serial ${serial}`].filter(Boolean).join(", ")})`;
  });
  return described.length > 0 ? `The machine has ${described.join(", ")}` : "The machine has no disk to write to";
}

/** Reports an install disk or selector that picks no disk which Talos can write to. */
export function checkInstallDisk(context: Context, disks: readonly DiskFacts[]): void {
  const install = context.v1alpha1.get("machine", "install");
  const match = context.first("UnattendedInstallConfig")?.get("provisioning", "diskSelector", "match");
  const selector = install.get("diskSelector");
  const field = match ?? (selector.absent ? install.get("disk") : selector);
  if (field.absent || field.is("") || hasUnknown(field.value) || !context.isComplete) return;

  const isPath = !match && selector.absent;
  const picked = isPath ? atPath(field.text ?? "", disks) : selected(field, disks);
  if (!picked) return;
  const [first] = picked;
  const what = isPath ? `the install disk ${field.text}` : "the install disk's selector";
  if (!first) {
    // Talos assembles an array only once it has the config.
    const severity = context.lacks("RAIDArrayConfig") ? "error" : "advise";
    field[severity](`${what} matches no disk, so Talos cannot install. ${listed(disks)}`, "choose one of its disks");
  } else if (!isWritable(first)) {
    const fix = isPath ? "choose one of its disks" : "add && !disk.readonly && !disk.cdrom to the selector";
    field.error(`${what} picks ${first.devPath}, which is read-only. ${listed(disks)}`, fix);
  }
}

/** Undefined for a symbolic link that Talos would not tell of. */
function atPath(text: string, disks: readonly DiskFacts[]): DiskFacts[] | undefined {
  const path = posix.normalize(text);
  const found = disks.filter((disk) => disk.devPath === path || disk.symlinks.includes(path));
  const isTold = path.startsWith("/dev/disk/")
    ? disks.some((disk) => disk.symlinks.length > 0)
    : !/^\/dev\/.*\//.test(path);
  return found.length > 0 || isTold ? found : undefined;
}

function selected({ value, text }: Field, disks: readonly DiskFacts[]): DiskFacts[] | undefined {
  const expression = isMapping(value) ? diskSelectorMatch(value) : text;
  const verdicts = disks.map((disk) => (expression ? matchesDisk(expression, disk) : undefined));
  return verdicts.includes(undefined) ? undefined : disks.filter((_, index) => verdicts[index]);
}
