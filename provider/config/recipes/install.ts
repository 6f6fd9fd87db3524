import { contractOf } from "../generate/contract";
import { kernelArgumentList, kernelArgumentsShape } from "./kernel-arguments";
import { defined, type RecipeFor } from "./recipe";
import { described, either, object, oneOf, text, textThat } from "../../core/shape";

const selectorFields = {
  size: described("Such as >= 200GB. Default: any.", text),
  type: described("The kind of disk. Default: any.", oneOf("ssd", "hdd", "nvme", "sd")),
  model: described("The model's name. Default: any.", text),
  serial: described("The serial number. Default: any.", text),
  modalias: described("The alias by which Linux finds its driver. Default: any.", text),
  uuid: described("The device's UUID. Default: any.", text),
  wwid: described("The world-wide identifier. Default: any.", text),
  busPath: described("Its place on the machine's buses. Default: any.", text),
};

export const installDisk: RecipeFor<"installDisk"> = {
  shape: described(
    "The disk that Talos installs to: a path, or its properties. Default: /dev/sda.",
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
  shape: described("Extra kernel arguments for the installer. Default: none.", kernelArgumentsShape),
  expand(args, { talosVersion }) {
    const extraKernelArgs = kernelArgumentList(args);
    if (extraKernelArgs.length === 0) return { settings: { machine: { install: { extraKernelArgs: null } } } };
    const grubUseUKICmdline = contractOf(talosVersion).grubUsesUkiCmdline ? false : undefined;
    return { settings: { machine: { install: defined({ extraKernelArgs, grubUseUKICmdline }) } } };
  },
};
