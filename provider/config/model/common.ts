import { always, base64, freeForm, secret, section, string, type StructType } from "./types";

/** Base64 of PEM, as the v1alpha1 document has it. */
export const encodedKeyPair: StructType = {
  ...section({ crt: always(base64), key: always(secret(base64)) }),
  keyPair: true,
};
export const encodedKey: StructType = { ...section({ key: always(secret(base64)) }), keyPair: true };
export const encodedCertificate: StructType = { ...section({ crt: always(base64) }), keyPair: true };

/** Plain PEM, as the other documents have it. */
export const pemKeyPair = section({ cert: string, key: secret(string) });

export const resourceFields = { requests: freeForm, limits: freeForm };
