import { contractOf } from "../generate/contract";
import { kernelArgumentList, kernelArgumentsShape } from "./kernel-arguments";
import { defined, type RecipeFor } from "./recipe";
import { described, either, object, oneOf, text, textThat } from "../../core/shape";

const selectorFields = {
  size: text,
  type: oneOf("ssd", "hdd", "nvme", "sd"),
  model: text,
  serial: text,
  modalias: text,
  uuid: text,
  wwid: text,
  busPath: text,
};

export const installDisk: RecipeFor<"installDisk"> = {
  shape: described(
    "The disk that Talos installs to: a path, or its properties.",
    either(
      textThat((path) => path.startsWith("/dev/"), "a disk's path, such as /dev/nvme0n1"),
      object(selectorFields),
    ),
  ),
  expand(disk, { report }) {
    // Talos prefers a selector to a path, so each form removes the other.
    if (typeof disk === "string") return { settings: { machine: { install: { disk, diskSelector: null } } } };
    if (Object.keys(disk).length === 0) report([], "is empty, so it would match any disk");
    const cleared = Object.fromEntries([...Object.keys(selectorFields), "name"].map((key) => [key, null]));
    return { settings: { machine: { install: { disk: null, diskSelector: { ...cleared, ...disk } } } } };
  },
};

export const kernelArguments: RecipeFor<"kernelArguments"> = {
  shape: described("Extra kernel arguments for the installer.", kernelArgumentsShape),
  expand(args, { talosVersion }) {
    const extraKernelArgs = kernelArgumentList(args);
    if (extraKernelArgs.length === 0) return { settings: { machine: { install: { extraKernelArgs: null } } } };
    const grubUseUKICmdline = contractOf(talosVersion).grubUsesUkiCmdline ? false : undefined;
    return { settings: { machine: { install: defined({ extraKernelArgs, grubUseUKICmdline }) } } };
  },
};
