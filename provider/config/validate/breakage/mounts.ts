import { posix } from "node:path";
import { hasUnknown } from "../../../core/unknown";
import type { Context } from "../context";
import type { Field } from "../field";
import type { Program } from "./programs";

/** What a control-plane pod has without a volume of the user's: Talos's mounts, and what its image and runtime bring. */
const ALWAYS_THERE = /^\/(etc\/ssl|usr|dev|proc|var\/log\/audit\/kube)\//;

const isWithin = (path: string, folder: string) => !posix.relative(posix.resolve("/", folder), path).startsWith("..");

/**
 * Reports a path that a control-plane pod cannot read. If a `machine.files` entry writes the file, returns that entry.
 */
export function checkReadable(path: Field, program: Program, { v1alpha1 }: Context): Field | undefined {
  const volumes = program.section.get("extraVolumes");
  if (!path.text || path.text.includes("$(") || hasUnknown(volumes.value)) return undefined;
  const wanted = posix.resolve("/", path.text);
  const isTalosOwn = ["secrets", "config"].some((of) => isWithin(wanted, `/system/${of}/kubernetes/${program.name}`));
  if (isTalosOwn || ALWAYS_THERE.test(wanted)) return undefined;

  const mountOf = (volume: Field) => volume.get("mountPath").text ?? "";
  const [volume] = volumes.items
    .filter((each) => mountOf(each) && isWithin(wanted, mountOf(each)))
    .sort((a, b) => mountOf(b).length - mountOf(a).length);
  if (!volume) {
    path.error(
      `${path.key} names a file that is not mounted in the pod, so ${program.name} does not start`,
      program.isDocument
        ? "remove it: this document cannot mount files, so keep the v1alpha1 section and its extraVolumes if you need it"
        : "add the file's folder to extraVolumes",
    );
    return undefined;
  }

  const inside = posix.relative(posix.resolve("/", mountOf(volume)), wanted);
  const onHost = posix.resolve("/", volume.get("hostPath").text ?? "", inside);
  const file = v1alpha1.get("machine", "files").items.findLast((entry) => entry.get("path").is(onHost));
  const permissions = file?.get("permissions");
  if (permissions && permissions.number % 8 < 4) {
    permissions.error(
      `${program.name} does not run as root, so it cannot read this file and does not start`,
      "let others read it, as with 0o444",
    );
  }
  return file;
}
