export type { SecretInput } from "./inputs";
export { SECRET } from "./mask";
export { Secrecy } from "./secrecy";
export { hashKeyOf, revealedViewOf, shownValue, viewOf } from "./view";
export { readView } from "./view-text";
