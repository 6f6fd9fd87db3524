import { formatAddress } from "../../config/model/formats";
import { loadX509 } from "../../pki/x509";
import { canonicalIp } from "./ip";

/** What a PKCS #10 request asks to have certified. */
export interface ServingRequest {
  readonly commonNames: string[];
  readonly organizations: string[];
  readonly dnsNames: string[];
  /** As `canonicalIp` writes them. */
  readonly ips: string[];
  /** How many alternative names are of another type, such as email addresses and URIs. */
  readonly otherNames: number;
  readonly asksForCa: boolean;
}

const ONE_PEM_BLOCK = /^\s*-----BEGIN CERTIFICATE REQUEST-----([A-Za-z\d+/=\s]+)-----END CERTIFICATE REQUEST-----\s*$/;
const EXTENSION_REQUEST = "1.2.840.113549.1.9.14";
const [DNS_TAG, IP_TAG] = [0x82, 0x87];

/**
 * Reads a CSR's `spec.request`, whose signature the API server has checked. Returns undefined for whatever the
 * signer could read differently than we do, such as a second request or a second list of extensions.
 */
export async function parseServingRequest(base64: string): Promise<ServingRequest | undefined> {
  const x509 = await loadX509();
  try {
    const body = ONE_PEM_BLOCK.exec(Buffer.from(base64, "base64").toString())?.[1];
    if (!body) return undefined;
    const request = new x509.Pkcs10CertificateRequest(Buffer.from(body, "base64"));
    if (request.getAttributes(EXTENSION_REQUEST).flatMap(({ values }) => values).length > 1) return undefined;
    // The library drops names that it does not know, so they are read from the bytes.
    const names = request.extensions
      .filter((extension) => extension instanceof x509.SubjectAlternativeNameExtension)
      .flatMap((extension) => derItems(Buffer.from(extension.value)))
      .flatMap((sequence) => derItems(sequence.content));
    const having = (wanted: number) => names.filter(({ tag }) => tag === wanted).map(({ content }) => content);
    if (having(IP_TAG).some(({ length }) => length !== 4 && length !== 16)) return undefined;
    return {
      commonNames: request.subjectName.getField("CN"),
      organizations: request.subjectName.getField("O"),
      dnsNames: having(DNS_TAG).map((bytes) => bytes.toString("latin1")),
      ips: having(IP_TAG).map((bytes) => canonicalIp(formatAddress({ bytes: [...bytes] }))!),
      otherNames: names.filter(({ tag }) => tag !== DNS_TAG && tag !== IP_TAG).length,
      asksForCa: request.extensions.some((each) => each instanceof x509.BasicConstraintsExtension && each.ca),
    };
  } catch {
    return undefined;
  }
}

function derItems(bytes: Buffer): { tag: number; content: Buffer }[] {
  const items = [];
  for (let offset = 0; offset < bytes.length;) {
    const head = bytes.readUInt8(offset + 1);
    const lengthBytes = head < 0x80 ? 0 : head - 0x80;
    const start = offset + 2 + lengthBytes;
    const end = start + (head < 0x80 ? head : bytes.readUIntBE(offset + 2, lengthBytes));
    items.push({ tag: bytes.readUInt8(offset), content: bytes.subarray(start, end) });
    offset = end;
  }
  return items;
}
