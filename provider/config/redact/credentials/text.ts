import { memoize } from "../../../core/memoize";
import { UNKNOWN } from "../../../core/unknown";
import { joined, type Span } from "../needles";
import { decoded } from "../spellings";
import { passwordSpans } from "../url-secrets";
import { assignmentSpans } from "./assignments";
import { manifestSpans } from "./manifests";

/** Credentials that their own form gives away. The first group is the secret part. */
const FORMS: readonly RegExp[] = [
  /-----BEGIN [A-Z\d ]*(?:PRIVATE KEY(?: BLOCK)?|Static key V1)-----\s*((?:(?!-----)[^])+?)\s*-----END/dg,
  /-----BEGIN [A-Z\d ]*PRIVATE KEY-----\s*([A-Za-z\d+/=]{16,}(?:\s+[A-Za-z\d+/=]{16,})*)/dg,
  /\bPrivate-Lines: \d+\s+([A-Za-z\d+/=\s]+?)\s+Private-MAC/dg,
  /\b[Aa]uthorization\W{1,4}(?:Bearer|Basic) +([\w.~+/=-]+)/dg,
  /\b(?:Bearer|Basic) +(?![A-Za-z][a-z]*\b)([\w.~+/=-]{8,})/dg,
  // A token as a URL's user, a signed URL, and webhooks whose address is their password.
  /\bhttps?:\/\/([^\s/:@"'?#]{8,}(?=:?@)|[^\s/:@"'?#]{20,}(?=:[^\s/]+@))/dg,
  /[?&](?:[\w-]{0,20}signature|sig|jwt)=([^\s&#"'\\]+)/dgi,
  /\/(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
  /\/api\.telegram\.org\/bot([\w:-]+)/dg,
  // A login without a scheme, as proxies and databases take it, and as curl does.
  /(?<=^|[\s="'])(?!mailto:)[\w.-]{1,64}:([^\s/@"']{1,200})@(?!sha\d+:)[\w[]/dg,
  /\bcurl\b.{0,200}? (?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)/dg,
  // A .netrc, and the upsmon.conf of the nut-client extension.
  /\blogin\s+\S+\s+password[ \t]+(\S+)/dg,
  /^[ \t]*MONITOR +\S+ +\d+ +\S+ +(\S+)/dgm,
  // JSON web tokens, and the keys of age, Tailscale, GitHub, GitLab, Slack and Vault.
  /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)/dg,
  /\b((?:AGE-SECRET-KEY-1|tskey-|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|hv[sb]\.)[\w-]{16,})/dg,
];

const BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{32,}={0,2}/g;

/** What stands for a secret already: a mask, a reference of ours or of Kapitan's, or a value not known yet. */
const STAND_IN = new RegExp(String.raw`\[secret(:[\da-f?]+)?\]|<secret:[^<>]+>|\?\{[^{}]+\}|${UNKNOWN}`, "g");

/** Takes the place of each character of a stand-in, and means nothing in any syntax. */
const FILLER = "\ue000";

const SCHEME = /^(Bearer|Basic|Token|Digest) +/i;

const withFiller = (text: string) => text.replace(STAND_IN, (standIn) => FILLER.repeat(standIn.length));

/** The spans in order, less an authorization's scheme, and less those that hold only stand-ins. */
export function tidied(text: string, spans: readonly Span[]): Span[] {
  return joined([...spans]).flatMap(({ start, end }) => {
    const from = start + (SCHEME.exec(text.slice(start, end))?.[0].length ?? 0);
    return text.slice(from, end).replace(STAND_IN, "").trim() === "" ? [] : [{ start: from, end }];
  });
}

function scan(given: string, isMessage: boolean): Span[] {
  const text = withFiller(given);
  const formed = FORMS.flatMap((form) => [...text.matchAll(form)].map(({ indices }) => indices![1]!));
  const encoded = [...text.matchAll(BASE64)].filter(([run]) => decoded(run).some((plain) => scan(plain, false).length));
  return tidied(given, [
    ...formed.map(([start, end]) => ({ start, end })),
    ...encoded.map(({ 0: run, index }) => ({ start: index, end: index + run.length })),
    ...passwordSpans(text),
    ...assignmentSpans(text, isMessage),
    ...(isMessage ? [] : manifestSpans(text)),
  ]);
}

/** Where a text of any syntax has credentials, in order. */
export const credentialSpans: (text: string) => readonly Span[] = memoize((text) => scan(text, false));

/** The same for an error or a warning, which is prose around what it quotes. */
export const quotedCredentialSpans = (message: string): readonly Span[] => scan(message, true);
