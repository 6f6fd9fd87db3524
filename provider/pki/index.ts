export type { EncodedKeyPair, SecretsBundle } from "../config/secrets";
export * from "./certificates";
export { generateSecrets } from "./generate-secrets";
export { type KeyType, tlsKey } from "./keys";
export * from "./kubeconfig";
export { formatSecrets, parseSecrets } from "./secrets-file";
export * from "./talosconfig";
