// What only the machine can tell about a config.
import { type Config, documentId } from "../../config/document";
import type { Verdict } from "../../config/validate";
import { Context } from "../../config/validate/context";
import type { Finding } from "../../config/validate/field";
import { formatPath, Problem } from "../../core/problem";
import { equalValues } from "../../core/value";
import type { Version } from "../../core/version";
import { checkDialledAddress } from "./dialled-address";
import type { Hardware } from "./facts";
import { checkInstallDisk } from "./install-disk";
import { checkLinks } from "./links";
import { Wiring } from "./wiring";

export type { AddressFacts, DiskFacts, Hardware, LinkFacts } from "./facts";
export { matchesDisk, matchesLink } from "./selectors";

export interface HardwareQuestion {
  /** The config to send. Any of its values may be unknown. */
  readonly config: Config;
  readonly osVersion: Version;
  readonly machine: Hardware;
  /** The config that the machine runs. Absent in maintenance mode. */
  readonly active?: Config;
  /** The host, without a port, at which the machine is dialled once it has the config. No message quotes it. */
  readonly host?: string;
}

/** Checks a config against the disks, links and addresses of the machine that is to get it. */
export function checkHardware({ config, osVersion, machine, active = [], host }: HardwareQuestion): Verdict {
  const [wanted, running] = [new Context(config, osVersion, "metal"), new Context(active, osVersion, "metal")];
  if (machine.disks && !machine.isInstalled) checkInstallDisk(wanted, machine.disks);
  if (machine.links) {
    const [before, after] = [new Wiring(running, machine.links), new Wiring(wanted, machine.links)];
    checkLinks(before);
    checkLinks(after);
    if (host) checkDialledAddress(host, before, after, machine);
  }

  // The machine answers in spite of a fault that its config has already, so that must not stop other changes.
  const isNew = ({ message, fields: [{ value }] }: Finding) =>
    !running.findings.some((old) => old.message === message && equalValues(old.fields[0].value, value));
  const verdict: Verdict = { errors: [], warnings: [] };
  for (const finding of wanted.findings) {
    const { message, fix, fields } = finding;
    const problem = new Problem({
      message,
      fix,
      document: documentId(fields[0].document),
      path: formatPath(fields[0].path) || undefined,
    });
    verdict[finding.severity === "error" && isNew(finding) ? "errors" : "warnings"].push(problem);
  }
  return verdict;
}
