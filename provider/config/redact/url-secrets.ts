import { SECRET } from "./mask";
import { replaceSpans, type Span } from "./needles";

const URL_PASSWORD = /(\b[a-z][a-z0-9+.-]{0,20}:\/\/[^\s/:@]*:)([^\s/]+)@/gi;

/** The passwords of the URLs in a text, such as a proxy's. Talos does not redact them. */
export function passwordSpans(text: string): Span[] {
  if (!text.includes("@")) return [];
  return [...text.matchAll(URL_PASSWORD)].map(({ 0: whole, 1: before = "", index }) => ({
    start: index + before.length,
    end: index + whole.length - 1,
  }));
}

export const withoutPasswords = (text: string): string => replaceSpans(text, passwordSpans(text), () => SECRET);

/** The values of one query parameter. */
export function parameterSpans(url: string, parameter: string): Span[] {
  return [...url.matchAll(/(?<=[?&])([^=&#]*=)([^&#]+)/g)]
    .filter(([, name]) => new URLSearchParams(name).has(parameter))
    .map(({ 0: pair, 1: name = "", index }) => ({ start: index + name.length, end: index + pair.length }));
}
