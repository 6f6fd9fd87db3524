// Whether a name, such as `TS_AUTHKEY` or `--client-secret`, says that its value is a credential.

const MAY_SAY = /key|token|secret|pass|pwd|psk|cred|auth|cookie|pat\b|talos\.config/i;

/** Also as the end of a longer word, as in `PGPASSWORD` and `jointoken`. */
const SECRET_WORD = /(key|token|secret|password|passwd|passphrase|credential)s?$|^(pass|pwd|psk|creds)$|.pass$/;
const LOOK_ALIKE = /^(monkey|donkey|turkey|hockey|hotkey|bypass|compass|pubkey|publickey|maxkey)s?$/;

/** These count only at the end: `authorization-mode` is no secret. */
const SECRET_ENDING = /^(auth|authorization|cookie|pat)$/;

/** After the secret word, these say that the value is about the secret: `secretName`, `token-ttl`. */
const ABOUT = new Set(
  `file files filename path paths dir directory name names namespace namespaces ref refs selector url uri endpoint
   server host port issuer audience audiences type types kind mode method format algorithm algo encoding size length
   bits usage usages ttl expiration expiry lifetime timeout duration interval period seconds age count limit policy
   enabled required provider providers store backend driver helper header prefix label labels rotation webhook pub`.split(
    /\s+/,
  ),
);

/** Right before the secret word, these make it something else: `publicKey`, `existingSecret`. */
const QUALIFIERS = /^(public|pub|authorized|topology|label|annotation|taint|sort|cache|existing|pull)$/;

/** Kernel arguments that hold a whole machine config, compressed. */
const EMBEDDED_CONFIG = /^talos\.config\.(inline|early)$/;

/** Also the first of a list of feature gates. */
const SWITCH =
  /^((true|false)(,\w+=(true|false))*,?|yes|no|on|off|null|~|none|auto|enabled|disabled|required|optional)$/i;
const VARIABLE = /^(\$[A-Z_]+|\$\{[\w.]+\}|\$\([^()]+\)|\{\{[^{}]*\}\})$/;
const QUANTITY = /^(\d{1,12}|(\d+(ms|s|m|h))+)$/;

/** Base64 may start with a slash too, but it has capitals and no extension. */
const FILE_PATH = /^(\.{0,2}(\/[a-z\d_.@-]+){2,}\/?|\.{0,2}(\/[\w.@-]+)+\.[a-z]{2,5}|[\w.-]+\.(pem|key|crt))$/;

function wordsOf(name: string): string[] {
  const apart = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2");
  return apart.toLowerCase().match(/[a-z]+/g) ?? [];
}

export function saysSecret(name: string): boolean {
  if (!MAY_SAY.test(name) || /^(PWD|proxy_pass)$/.test(name)) return false;
  const words = wordsOf(name);
  const last = words.findLastIndex((word) => SECRET_WORD.test(word) && !LOOK_ALIKE.test(word));
  if (EMBEDDED_CONFIG.test(name) || SECRET_ENDING.test(words.at(-1) ?? "")) return true;
  return last >= 0 && !QUALIFIERS.test(words[last - 1] ?? "") && !words.slice(last + 1).some((word) => ABOUT.has(word));
}

/** Whether the name ends in its secret word, as `DB_PASSWORD` does and `TOKEN_RETRIES` does not. */
export const endsInSecretWord = (name: string) => /(key|token|secret|pass(word|wd|phrase)?|pwd|psk)[_\d]*$/i.test(name);

/** Has a stretch of letters and digits that nobody would choose as a name. */
export function looksRandom(text: string): boolean {
  const stretches = text.match(/[A-Za-z\d+]{10,}/g) ?? [];
  return stretches.some((stretch) => /\d[A-Za-z]/.test(stretch) && /[A-Za-z]\d/.test(stretch));
}

/**
 * Whether `value` is a credential, going by its name. `inKubernetes` is for a field of a Kubernetes object, where
 * a bare `key` names a label, a taint or an entry.
 */
export function isCredential(name: string, value: string, inKubernetes = false): boolean {
  if (value === "" || !saysSecret(name)) return false;
  if (SWITCH.test(value) || VARIABLE.test(value) || FILE_PATH.test(value)) return false;
  if (QUANTITY.test(value) && !endsInSecretWord(name)) return false;
  return !(inKubernetes && /^(keys?|secrets)$/.test(name)) || looksRandom(value);
}
