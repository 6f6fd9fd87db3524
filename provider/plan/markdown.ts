// A preview's plans as Markdown, for a pull request.
import { printable } from "../config/diff";
import type { Previewed } from "./preview-json";
import { type Group, listNodes, type Summary, summarise } from "./summary";

export function formatMarkdown({ clusters, warnings, errors }: Previewed): string {
  const sections = [...clusters]
    .map(([name, plans]) => [name, sectionOf(summarise(plans))] as const)
    .filter(([, blocks]) => blocks.length > 0)
    .flatMap(([name, blocks]) => [`### ${name ? `Cluster ${plain(name)}` : "Machines outside a Cluster"}`, ...blocks]);
  const failure =
    errors.length > 0 ? ["**The preview failed, so this plan is incomplete.**", fenced(errors.join("\n"), "text")] : [];
  const unchanged = warnings.length > 0 ? ["### Warnings", warnings.map((each) => `- ${plain(each)}`).join("\n")] : [];
  const nothing = sections.length + failure.length === 0 ? ["No machine changes."] : [];
  return `${["## Talos plan", ...failure, ...sections, ...nothing, ...unchanged].join("\n\n")}\n`;
}

function sectionOf({ changes, steps, warnings, totals }: Summary): string[] {
  const bullets = (groups: readonly Group[], prefix = "") =>
    groups.flatMap(({ nodes, items }) => items.map((item) => `- ${prefix}${plain(listNodes(nodes))}: ${plain(item)}`));
  const headline = [
    ...totals.map(({ title, nodes }) => `- **${title}:** ${plain(listNodes(nodes))}`),
    ...bullets(warnings, "Warning, "),
  ];
  return [
    ...(headline.length > 0 ? [headline.join("\n")] : []),
    ...(steps.length > 0 ? ["#### Steps", bullets(steps).join("\n")] : []),
    ...changes.flatMap(({ nodes, items }) => [
      `#### Changes to ${plain(listNodes(nodes))}`,
      fenced(items.join("\n"), "diff"),
    ]),
  ];
}

/** Text that stays text: no emphasis, link, HTML, mention or table. */
function plain(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|~&!#$]/g, "\\$&")
    .replace(/@|:(?=\/\/)/g, "$&\u200b");
}

/** The fence is longer than any run of backticks inside. */
function fenced(text: string, language: string): string {
  const fence = "`".repeat(Math.max(3, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
  return `${fence}${language}\n${text.replace(/.+/g, printable)}\n${fence}`;
}
