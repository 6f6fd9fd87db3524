import { sensitiveValues } from "../model";
import type { Context } from "./context";

/** `${NAME}`, with or without a default, or a `$NAME` in capitals that is the whole value. */
const PLACEHOLDER = /\$\{[A-Za-z_][\w.]*(?::?[-=+?][^}]*)?\}|^\$[A-Z][A-Z0-9_]+$/;

/** Nothing fills in a patch's variables, so Talos would take the placeholder itself for the password or the key. */
export function checkPlaceholders(context: Context): void {
  for (const root of context.documents) {
    for (const { path, value, reason } of sensitiveValues(root.document)) {
      if (reason !== "secret" || typeof value !== "string") continue;
      const field = () => path.reduce((at, step) => (typeof step === "number" ? at.items[step]! : at.get(step)), root);
      if (PLACEHOLDER.test(value)) {
        field().error(
          "holds a variable's placeholder, which would become the secret itself: patches are never interpolated",
          "pass the value as a Pulumi secret, or write ${values.NAME} in an inventory file",
        );
      } else if (value.startsWith("ENC[AES256_GCM,")) {
        field().error("is still encrypted with sops", "read the whole sops file with patchFile(path)");
      }
    }
  }
}
