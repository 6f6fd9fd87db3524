import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../core/duration";
import type { ControllerFlags } from "./controller-flags";

/** Upstream's flags that have nothing to act on here. They are taken so that its command line carries over. */
const WITHOUT_EFFECT = [
  "-v, --v <level>",
  "--use-service-account-credentials [boolean]",
  "--secure-port <port>",
  "--bind-address <address>",
  "--authorization-always-allow-paths <paths>",
  "--concurrent-node-syncs <count>",
  "--configure-cloud-routes [boolean]",
];

export function registerController(program: Command): void {
  const command = program
    .command("controller")
    .description("run the cloud controllers, once or watching")
    .option("--kubeconfig <file>", "default: the pod's service account")
    .option("--master <url>", "the API server's address, in place of the kubeconfig's")
    .option("--talosconfig <file>", "for cloud-node and the CloudAllocator; the role os:reader is enough")
    .addOption(
      new Option("--controllers <list>", "of cloud-node, cloud-node-lifecycle, node-ipam and node-csr-approval")
        .argParser((text, previous: string[]) => list(text, previous === DEFAULTS ? [] : previous))
        .default(DEFAULTS, "*, which is the first two"),
    )
    .option("--once", "do what there is to do, then exit")
    .option("--nodes <list>", "act on these Nodes only; --once waits for them to register", list)
    .addOption(duration("--timeout", "how long --once waits without progress", "30s"))
    .option("--cloud-config <file>", "the cluster's name and the node transformations")
    .option("--cluster-name <name>", "the clustername label, unless the cloud config sets it")
    .addOption(duration("--node-status-update-frequency", "how often addresses and labels are refreshed", "5m"))
    .addOption(duration("--node-monitor-period", "how often to look again when nothing changes", "5s"))
    .option("--allocate-node-cidrs [boolean]", "node-ipam needs this", boolean)
    .option("--cidr-allocator-type <type>", "RangeAllocator (default) or CloudAllocator")
    .option("--cluster-cidr <list>", "the pod ranges; default: the pod subnets that Talos reports", list)
    .option("--service-cluster-ip-range <list>", "ranges that no Node gets", list)
    .option("--node-cidr-mask-size <bits>", "the size of a Node's block in a single-stack cluster", integer)
    .option("--node-cidr-mask-size-ipv4 <bits>", "default: 24", integer)
    .option("--node-cidr-mask-size-ipv6 <bits>", "default: 80", integer)
    .option("--leader-elect [boolean]", "act only while holding the Lease", boolean, true)
    .option("--leader-elect-resource-name <name>", "the Lease's name", "cloud-controller-manager-talos")
    .option("--leader-elect-resource-namespace <name>", "the Lease's namespace", "kube-system")
    .addOption(duration("--leader-elect-lease-duration", "how long others wait for a silent holder", "15s"))
    .addOption(duration("--leader-elect-renew-deadline", "how long the holder acts without a renewal", "10s"))
    .addOption(duration("--leader-elect-retry-period", "the time between attempts", "2s"))
    .addOption(new Option("--cloud-provider <name>").choices(["talos"]).hideHelp())
    .addOption(new Option("--leader-elect-resource-lock <kind>").choices(["leases"]).hideHelp())
    .action(async (flags: ControllerFlags) => (await import("./controller-run.js")).runController(flags));
  for (const flag of WITHOUT_EFFECT) command.addOption(new Option(flag).hideHelp());
}

const DEFAULTS = ["*"];
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function list(text: string, previous: string[] = []): string[] {
  const items = text.split(",").flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError("It is empty.");
  return [...previous, ...items];
}

function integer(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It is not a whole number.");
  return Number(text);
}

function boolean(text: string): boolean {
  if (!/^(true|false|t|f|1|0)$/i.test(text)) throw new InvalidArgumentError("It is not true or false.");
  return /^[t1]/i.test(text);
}

function duration(flag: string, description: string, fallback: string): Option {
  const parse = (text: string) => {
    const milliseconds = Number(parseDuration(text) ?? 0n) / 1e6;
    if (milliseconds >= 1 && milliseconds <= LONGEST_TIMER_MS) return milliseconds;
    throw new InvalidArgumentError("It is not a duration from 1ms to 596h, such as 30s or 5m.");
  };
  return new Option(`${flag} <duration>`, description).argParser(parse).default(parse(fallback), fallback);
}
