// Pulumi has no detailed diff for a dynamic resource, but a plain preview shows what is logged under one.
import * as pulumi from "@pulumi/pulumi";
import { printable } from "../../provider/config/diff";
import { reportOf, type TalosResource } from "./resource";

/** Runs `print` once the resource is registered. If that fails, Pulumi reports it, and there is nothing to print. */
export function afterRegistration(resource: pulumi.Resource, print: () => Promise<void>): void {
  resource.urn.apply(print);
}

export function info(resource: pulumi.Resource, lines: readonly string[]): void {
  if (lines.length > 0) void pulumi.log.info(lines.join("\n"), resource);
}

export function warn(resource: pulumi.Resource, message: string): void {
  void pulumi.log.warn(printable(message), resource);
}

/** `subject` opens each of the report's sentences. */
export function printReport(resource: TalosResource, subject: string, read = reportOf): void {
  afterRegistration(resource, async () => {
    const { changes = [], notes = [], warnings = [], isNew } = await read(resource);
    // Pulumi repeats a message's first line in the resource's row.
    const heading = changes.length === 0 ? [] : [isNew ? "new config:" : "config changes:"];
    info(resource, [...heading, ...changes, ...notes.map((note) => printable(`${subject} ${note}`))]);
    for (const warning of warnings) warn(resource, `${subject} ${warning}`);
  });
}
