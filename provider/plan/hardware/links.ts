import { mayHaveKernelArgument } from "../../config/validate/breakage/effective";
import type { Link } from "../../config/validate/breakage/links";
import type { Field } from "../../config/validate/field";
import type { LinkFacts } from "./facts";
import type { Alias, Wiring } from "./wiring";

/** Links that Talos, a CNI or an extension makes once the node runs. */
const MADE_LATER = /^(lo$|kubespan|siderolink|tailscale|cilium|flannel|cni|kube-|vxlan|wt\d|zt|nebula|tun|tap)/;

const namesOf = (links: readonly LinkFacts[]) => links.map((link) => link.name).join(", ");

function listed({ present }: Wiring): string {
  const described = present
    .filter((link) => link.physical)
    .map(
      (link) => `${link.name} (${[link.permanentAddr || link.hardwareAddr, link.driver].filter(Boolean).join(", ")})`,
    );
  return described.length > 0 ? `The machine has ${described.join(", ")}` : "The machine has no physical link";
}

/** Reports each link that the config names or selects, and the machine lacks. */
export function checkLinks(wiring: Wiring): void {
  if (!wiring.isKnown) return;
  const { context } = wiring;
  // A kernel module may bring a link, and a kernel argument may rename them all.
  const mayAppear =
    mayHaveKernelArgument(context, "net.ifnames=") ||
    !context.v1alpha1.get("machine", "kernel", "modules").empty ||
    !context.lacks("KernelModuleConfig");
  const report = (field: Field, isNeeded: boolean, fault: string, fix: string) =>
    field[isNeeded && !mayAppear ? "error" : "advise"](`${fault}. ${listed(wiring)}`, fix);

  const checkName = (name: Field, isNeeded: boolean) => {
    if (!name.text || wiring.resolve(name.text) || MADE_LATER.test(name.text)) return;
    const alias = wiring.aliases.find(
      (each) => each.name === name.text || each.name === name.text!.replace(/\d+$/, "%d"),
    );
    if (alias) report(alias.selector, isNeeded, aliasFault(alias, name.text), "change the selector");
    else report(name, isNeeded, `there is no link ${name.text}`, "name one of its links, or select one by its address");
  };

  for (const link of wiring.network.links) {
    if (link.selector) {
      const matches = wiring.select(link.selector);
      const physical = matches.filter((each) => each.physical);
      if (matches.length === 0) report(link.field, true, "the selector matches no link", "change the selector");
      if (physical.length > 1 && link.addresses.length + link.vips.length > 0) {
        const fault = `the selector matches ${namesOf(physical)}, and each of them gets the same address`;
        report(link.field, false, fault, "select one link, as by permanentAddr or busPath");
      }
    } else if (link.kind === "physical") {
      checkName(link.field, !isOnlyMember(link, wiring));
    }

    // A bond or a bridge works with some of its members.
    const isLost = wiring.lowerOf(link).length === 0;
    for (const name of link.lower) checkName(name, isLost);
    for (const selector of link.memberSelectors.filter((each) => wiring.select(each).length === 0)) {
      report(selector, isLost, "the bond's selector matches no link", "change the selector");
    }
  }
}

function isOnlyMember(link: Link, { network }: Wiring): boolean {
  return network.links.some(({ kind, lower }) => kind !== "vlan" && lower.some(({ text }) => text === link.name));
}

function aliasFault({ name, matches }: Alias, used: string): string {
  const found = matches.length === 0 ? "no link" : namesOf(matches);
  if (name !== used) return `the selector matches ${found}, which is too few for the config's ${used}`;
  if (matches.length === 1)
    return `the selector matches ${found}, which has another alias already, so there is no ${used}`;
  return `the selector matches ${found}, and Talos gives the alias ${used} only if it matches exactly one`;
}
