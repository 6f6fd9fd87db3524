// Streams in and out of the age format. The library is loaded only when a key is given.
import { ConfigError } from "../../core/problem";

export type Chunks = AsyncIterable<Uint8Array>;

const library = () => import("age-encryption");

/** The start of an encrypted file, and of one that `age --armor` wrote. */
export const AGE_HEADER = "age-encryption.org/";
export const AGE_ARMOR = "-----BEGIN AGE ENCRYPTED FILE-----";

function streamOf(chunks: Chunks): ReadableStream<Uint8Array> {
  return ReadableStream.from(chunks);
}

/** Throws for a recipient that is no age public key. `path` names the list in that message. */
export async function encrypterFor(recipients: readonly string[], path: string) {
  if (recipients.length === 0) return (chunks: Chunks) => chunks;
  const encrypter = new (await library()).Encrypter();
  for (const [index, recipient] of recipients.entries()) {
    try {
      encrypter.addRecipient(recipient.trim());
    } catch {
      // The value is not repeated, since it may be the secret half of a key.
      const isSecret = recipient.includes("AGE-SECRET-KEY-");
      const message = `${recipients.length > 1 ? `key ${index + 1} ` : ""}is ${isSecret ? "a secret key, and " : ""}not an age public key`;
      throw new ConfigError([{ path, message, fix: "give the age1… text that `age-keygen -y KEY_FILE` prints" }]);
    }
  }
  return async function* (chunks: Chunks): Chunks {
    yield* await encrypter.encrypt(streamOf(chunks));
  };
}

/** `identities` is the text of a key file as `age-keygen` writes it, and `name` stands for it in messages. */
export async function decrypterFor(identities: string, name: string) {
  const decrypter = new (await library()).Decrypter();
  const keys = identities.match(/(?<=^[^#\r\n]*)AGE-SECRET-KEY-[\w-]+/gm) ?? [];
  const refuse = (message: string) =>
    new ConfigError([{ source: { name }, message, fix: "give the AGE-SECRET-KEY-… that `age-keygen` wrote" }]);
  if (keys.length === 0) throw refuse("holds no age secret key");
  try {
    for (const key of keys) decrypter.addIdentity(key);
  } catch {
    throw refuse("holds an age secret key that is mistyped or cut short");
  }
  return async function* (chunks: Chunks): Chunks {
    yield* await decrypter.decrypt(streamOf(chunks));
  };
}

export const isWrongIdentity = (error: unknown) =>
  error instanceof Error && error.message.includes("no identity matched");
