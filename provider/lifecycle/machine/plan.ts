// How a change reaches a configured machine. The preview and the deployment both decide it here.
import { type Config, documentKind } from "../../config/document";
import { equalValues, valueAt } from "../../core/value";
import { ConfigError } from "../../core/problem";
import type { RebootForecast } from "../../config/reboot";
import type { MachineInputs } from "./state";

export interface Plan {
  readonly action: "apply" | "try" | "stage" | "reboot";
  /** The fields that call for the reboot or the staging. */
  readonly fields: readonly string[];
}

type Policy = Pick<MachineInputs, "mode" | "onReboot" | "tryNetworkChanges">;

/** Throws when the change needs a reboot that the policy forbids. */
export function planChange(policy: Policy, forecast: RebootForecast, changesNetwork: boolean): Plan {
  const { mode, onReboot } = policy;
  const fields = mode === "auto" && !onReboot ? forecast.reboot : [...forecast.reboot, ...forecast.waitsForBoot];
  if (mode === "staged") return { action: "stage", fields };
  if (mode === "reboot") return { action: "reboot", fields };
  if (mode === "auto" && fields.length > 0) {
    if (onReboot === "fail") throw refusal(fields, 'onReboot is "fail"', 'set onReboot to "reboot" or "stage"');
    return { action: onReboot ?? "reboot", fields };
  }
  if (forecast.reboot.length > 0) throw refusal(forecast.reboot, `mode is "${mode}"`, 'set mode to "auto" or "staged"');
  return { action: mode === "try" || (policy.tryNetworkChanges && changesNetwork) ? "try" : "apply", fields: [] };
}

export function refuseUpgradeByPolicy({ onReboot }: Policy): void {
  if (onReboot === "fail") throw refusal(["the Talos release"], 'onReboot is "fail"', 'set onReboot to "reboot"');
}

function refusal(fields: readonly string[], because: string, fix: string): ConfigError {
  return new ConfigError([{ message: `the change to ${fields.join(", ")} needs a reboot, but ${because}`, fix }]);
}

/** Links, addresses, routes and the firewall: what can cut a machine off. */
const NETWORK_KIND =
  /^(\w*Link\w*|Bond|Bridge|VLAN|VRF|Veth|Wireguard|Ethernet|DHCPv[46]|\w*Rout(e|ingRule)|BGPInstance|Network\w+|KubeSpan)Config$/;

export function changesNetwork(before: Config, after: Config): boolean {
  const network = (config: Config) => [
    config.filter((document) => NETWORK_KIND.test(documentKind(document))),
    ...["interfaces", "kubespan"].map((key) => valueAt(config[0], ["machine", "network", key]) ?? null),
  ];
  return !equalValues(network(before), network(after));
}
