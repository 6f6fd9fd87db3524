import { createPrivateKey, X509Certificate } from "node:crypto";
import { memoize } from "../../core/memoize";
import { parseBase64 } from "../model/formats";
import type { Field } from "./field";

interface Block {
  readonly label: string;
  readonly der: Buffer;
}

const BLOCK = /^-----BEGIN (.*)-----[ \t\r]*\n(?:[^:\n]*:[^\n]*\n)*([\w\s+/=]*)^-----END \1-----[ \t\r]*$/gm;

const KEY_ENCODINGS = new Map<string, "pkcs1" | "sec1" | "pkcs8">([
  ["RSA PRIVATE KEY", "pkcs1"],
  ["EC PRIVATE KEY", "sec1"],
  ["ED25519 PRIVATE KEY", "pkcs8"],
  ["PRIVATE KEY", "pkcs8"],
]);

const CERTIFICATE = "a certificate in PEM form";
const PLAIN_TEXT = "give the file's text from its BEGIN line to its END line, not base64 of it";

/** Talos reads PEM fields with differing care, and each check here is as strict as the field's. */
const FORMS = {
  blocks: form("in PEM form", (blocks) => blocks.length > 0),
  certificateBlocks: form(CERTIFICATE, areCertificateBlocks),
  certificate: form(CERTIFICATE, ([first]) => isCertificate(first)),
  issuer: form(CERTIFICATE, (blocks) => areCertificateBlocks(blocks) && isCertificate(blocks[0])),
  trustedRoots: form(CERTIFICATE, (blocks) =>
    blocks.some((each) => each.label === "CERTIFICATE" && isCertificate(each)),
  ),
  key: form("a private key in PEM form", ([first]) => isKey(first, KEY_ENCODINGS.get(first?.label ?? ""))),
  pkcs8Key: form(
    "a PKCS #8 private key in PEM form",
    ([first]) => isKey(first, "pkcs8"),
    `${PLAIN_TEXT}; \`openssl pkcs8 -topk8 -nocrypt\` converts an RSA or EC key`,
  ),
};

/** Never quotes the value, which may be a key. */
export function checkPem(field: Field, name: keyof typeof FORMS): void {
  const { what, accepts, fix } = FORMS[name];
  if (field.text !== undefined && !accepts(field.text))
    field.error(field.empty ? "is required" : `is not ${what}`, fix);
}

function form(what: string, accepts: (blocks: Block[]) => boolean, fix = PLAIN_TEXT) {
  return { what, fix, accepts: memoize((text: string) => accepts(readBlocks(text))) };
}

function readBlocks(text: string): Block[] {
  return [...text.matchAll(BLOCK)].flatMap(([, label = "", body = ""]) => {
    const der = parseBase64(body.replace(/\s/g, ""));
    return der ? [{ label, der }] : [];
  });
}

function areCertificateBlocks(blocks: Block[]): boolean {
  return blocks.length > 0 && blocks.every((block) => block.label === "CERTIFICATE");
}

function isCertificate(block: Block | undefined): boolean {
  return block !== undefined && succeeds(() => new X509Certificate(block.der));
}

function isKey(block: Block | undefined, type: "pkcs1" | "sec1" | "pkcs8" | undefined): boolean {
  if (!block || !type) return false;
  // OpenSSL reads any of the three encodings whichever is asked for, and Go does not.
  return encodingOf(block.der) === type && succeeds(() => createPrivateKey({ key: block.der, format: "der", type }));
}

/** Each encoding is a sequence that starts with a version. The tag that follows tells them apart. */
function encodingOf(der: Buffer): string | undefined {
  const lengthByte = der[1] ?? 0;
  const headerLength = 2 + (lengthByte < 0x80 ? 0 : lengthByte - 0x80);
  return { 0x02: "pkcs1", 0x04: "sec1", 0x30: "pkcs8" }[der[headerLength + 3] ?? 0];
}

function succeeds(parse: () => unknown): boolean {
  try {
    parse();
    return true;
  } catch {
    return false;
  }
}
