import { posix } from "node:path";
import { diskOfMatch } from "../../translate/selectors";
import type { Field } from "../field";
import type { Effective } from "./effective";

const diskOfSelector = (match: Field) => diskOfMatch(match.text ?? "");

/** An install disk that cannot exist, or that the config also gives to the user's data. */
export function checkDisks({ context }: Effective): void {
  if (context.mode === "container") return;
  const machine = context.v1alpha1.get("machine");
  const match = context.first("UnattendedInstallConfig")?.get("provisioning", "diskSelector", "match");
  const field = match ?? machine.get("install", "disk");
  // A selector takes the place of the disk.
  const path = match ? diskOfSelector(match) : machine.get("install", "diskSelector").absent && field.text;
  if (!path) return;

  if (!/^\/dev\/[^/]/.test(posix.normalize(path)) || path !== path.trim()) {
    // A cloud image is installed already.
    field[context.mode === "metal" ? "error" : "advise"](
      `the install disk "${path}" is not a path under /dev, so the install fails`,
      "give the whole path, such as /dev/nvme0n1 or /dev/disk/by-id/NAME",
    );
  }

  const wholeDisks = context.all("UserVolumeConfig").filter((volume) => volume.get("volumeType").is("disk"));
  const selectors = wholeDisks.map((volume) => volume.get("provisioning", "diskSelector", "match"));
  const devices = machine.get("disks").items.map((disk) => disk.get("device"));
  for (const clash of [
    ...devices.filter((it) => it.is(path)),
    ...selectors.filter((it) => diskOfSelector(it) === path),
  ]) {
    clash.advise(
      `${path} is both the install disk and one of the user's disks, whose volume then never gets ready`,
      "use another disk, or a UserVolumeConfig that makes a partition beside Talos's own",
      field,
    );
  }
}
