import { type Link, type Links, linksOf } from "../../config/validate/breakage/links";
import type { Context } from "../../config/validate/context";
import type { Field } from "../../config/validate/field";
import type { LinkFacts } from "./facts";
import { matchesDevice, matchesLink } from "./selectors";

export interface Alias {
  /** As `net0`, or as `net%d` for one that numbers all the links that it matches. */
  readonly name: string;
  readonly selector: Field;
  readonly matches: readonly LinkFacts[];
}

const macOf = (link: LinkFacts) => link.permanentAddr || link.hardwareAddr;
const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

/** A config's links, laid over those that a machine has. */
export class Wiring {
  readonly network: Links;
  readonly aliases: Alias[] = [];
  /** False while the config's network is not known, or if a selector cannot be evaluated. */
  readonly isKnown: boolean;
  /** The kernel's name for each name that the config may use. */
  private readonly names = new Map<string, string>();

  constructor(
    readonly context: Context,
    readonly present: readonly LinkFacts[],
  ) {
    this.network = linksOf(context);
    this.isKnown = this.network.isKnown && this.giveAliases();
    for (const { name, altNames } of present) for (const each of [...altNames, name]) this.names.set(each, name);
    for (const { name, kind } of this.network.links) if (name && kind !== "physical") this.names.set(name, name);
  }

  /** The kernel's name of a link that the machine has, or that the config makes. */
  resolve(name: string | undefined): string | undefined {
    return this.names.get(name ?? "");
  }

  select(selector: Field): LinkFacts[] {
    return this.present.filter((link) => matchesDevice(selector, link));
  }

  /** The kernel's names of the links that get these settings. */
  targetsOf({ name, selector }: Link): string[] {
    return selector ? this.select(selector).map((link) => link.name) : [this.resolve(name) ?? []].flat();
  }

  /** The kernel's names of the links that a bond, bridge or VLAN is built on. */
  lowerOf({ lower, memberSelectors }: Link): string[] {
    const selected = memberSelectors.flatMap((selector) => this.select(selector).map((link) => link.name));
    return [...lower.flatMap(({ text }) => this.resolve(text) ?? []), ...selected];
  }

  /** Talos takes the documents in the order of their names, and the links in that of their addresses. */
  private giveAliases(): boolean {
    const physical = this.present.filter((link) => link.physical).sort((a, b) => compare(macOf(a), macOf(b)));
    const documents = this.context.all("LinkAliasConfig").map((document) => ({
      name: document.get("name").text ?? "",
      selector: document.get("selector", "match"),
    }));
    const taken = new Set<LinkFacts>();
    for (const { name, selector } of documents.sort((a, b) => compare(a.name, b.name))) {
      const verdicts = physical.map((link) => matchesLink(selector.text ?? "", link));
      if (verdicts.includes(undefined)) return false;
      const matches = physical.filter((_, index) => verdicts[index]);
      this.aliases.push({ name, selector, matches });
      if (matches.length > 1 && !name.includes("%d")) continue;
      for (const [index, link] of matches.filter((each) => !taken.has(each)).entries()) {
        taken.add(link);
        this.names.set(name.replace("%d", String(index)), link.name);
      }
    }
    return true;
  }
}
