import { readContent, textOf } from "../clients/files/content";
import type { TalosClient } from "../clients/talos";
import { askMachine, NeedsCredentialsError, readDisks, readLinks, selectDisks } from "../operations/hardware";
import { parseTalosconfig } from "../pki";
import { EXIT, UsageError } from "./exit";
import { printJson, printTable, reporting } from "./print";

export interface HardwareFlags {
  readonly talosconfig?: string;
  readonly endpoint?: string;
  readonly fingerprint?: string;
  readonly all?: boolean;
  readonly json?: boolean;
  readonly selector?: string;
}

const VIRTUAL_DISK = /^\/dev\/(loop|dm-|zram)/;

export function runDisks(node: string, flags: HardwareFlags): Promise<number> {
  return reporting(flags.json, EXIT.usage, async () => {
    const select = selectDisks(flags.selector);
    const all = select(await ask(node, flags, readDisks));
    const disks = all.filter(({ devPath }) => flags.all || !VIRTUAL_DISK.test(devPath));
    if (flags.json) return (printJson({ disks }), EXIT.fine);
    printTable([
      ["DISK", "SIZE", "TRANSPORT", "MODEL", "SERIAL", "WWID", "NOTES"],
      ...disks.map((disk) => {
        const { systemDisk: system, rotational, readonly, cdrom } = disk;
        const notes = Object.entries({ system, rotational, readonly, cdrom }).flatMap(([note, is]) => (is ? note : []));
        const size = disk.prettySize || `${Math.round(disk.size / 1e9)} GB`;
        return [disk.devPath, size, disk.transport, disk.model, disk.serial, disk.wwid, notes.join(",")];
      }),
    ]);
    return EXIT.fine;
  });
}

export function runLinks(node: string, flags: HardwareFlags): Promise<number> {
  return reporting(flags.json, EXIT.usage, async () => {
    const links = (await ask(node, flags, readLinks)).filter(({ physical }) => flags.all || physical);
    if (flags.json) return (printJson({ links }), EXIT.fine);
    printTable([
      ["LINK", "STATE", "MAC", "DRIVER", "BUS PATH", "ADDRESSES"],
      ...links.map((link) => [
        link.name,
        link.linkState ? "up" : "down",
        link.permanentAddr || link.hardwareAddr,
        link.driver || link.kind,
        link.busPath,
        link.addresses.join(","),
      ]),
    ]);
    return EXIT.fine;
  });
}

async function ask<T>(node: string, flags: HardwareFlags, read: (client: TalosClient) => Promise<T>): Promise<T> {
  const { talosconfig: file, endpoint, fingerprint } = flags;
  const credentials =
    file === undefined ? undefined : parseTalosconfig(textOf(readContent(file)), { sourceName: file });
  return askMachine({ node, endpoint, fingerprint }, credentials, read).catch((error: unknown) => {
    throw error instanceof NeedsCredentialsError ? new UsageError(`${error.message}: give --talosconfig`) : error;
  });
}
