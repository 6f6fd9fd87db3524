/** Standard, padded base64, as Go reads it: line breaks are skipped, and nothing else is. */
export function parseBase64(text: string): Buffer | undefined {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined) ? Buffer.from(joined, "base64") : undefined;
}
