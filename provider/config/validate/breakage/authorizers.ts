import type { Context } from "../context";
import { type Field, forEachRepeat } from "../field";
import { checkReadable } from "./mounts";
import { partsOf, type Program } from "./programs";

const EXITS = "so kube-apiserver does not start";
const MODES = ["AlwaysAllow", "AlwaysDeny", "ABAC", "Webhook", "RBAC", "Node"];
/** The modes that read a file, and the flag that names it. */
const MODE_FILES = { Webhook: "authorization-webhook-config-file", ABAC: "authorization-policy-file" };
/** What a webhook must set, and the choices where there are some. */
const WEBHOOK_NEEDS: Readonly<Record<string, readonly string[]>> = {
  timeout: [],
  subjectAccessReviewVersion: ["v1", "v1beta1"],
  failurePolicy: ["NoOpinion", "Deny"],
  connectionInfo: [],
};

/** Authorizers that the API server refuses, whether flags, the v1alpha1 list or documents name them. */
export function checkAuthorizers(apiServer: Program, context: Context): void {
  if (!apiServer.isDocument && apiServer.args.filled) checkModes(apiServer);

  const documents = context.all("KubeAuthorizerConfig");
  const authorizers = documents.length > 0 ? documents : apiServer.section.get("authorizationConfig").items;
  for (const authorizer of authorizers) {
    const [type, name] = [authorizer.get("type"), authorizer.get("name")];
    const expected = type.is("Node", "RBAC") ? type.text!.toLowerCase() : undefined;
    if (expected && name.isNot(expected, "")) {
      name.error(`the ${type.text} authorizer is not named ${expected}, ${EXITS}`, `name it ${expected}`);
    }
    if (type.is("Webhook") && authorizer.get("webhook").filled)
      checkWebhook(authorizer.get("webhook"), apiServer, context);
  }
  if (documents.length === 0) {
    const names = authorizers.map((authorizer) => authorizer.get("name"));
    forEachRepeat(names, (repeat, first) =>
      repeat.error(`two authorizers have this name, ${EXITS}`, "keep one", first),
    );
  }

  // Beside the v1alpha1 section, Talos adds these two itself.
  if (!apiServer.isDocument || documents.length === 0 || !context.isComplete) return;
  for (const type of ["Node", "RBAC"]) {
    if (!documents.every((document) => document.get("type").isNot(type))) continue;
    apiServer.section.advise(
      `no KubeAuthorizerConfig has the type ${type}, so ${type === "Node" ? "kubelets" : "controllers"} are denied`,
      `add one named ${type.toLowerCase()}, unless a webhook takes its place`,
    );
  }
}

function checkModes(apiServer: Program): void {
  const argument = apiServer.argument("authorization-mode");
  const modes = partsOf(argument);
  if (!modes) return;
  if (modes.some((mode) => !MODES.includes(mode))) {
    argument.error(`authorization-mode has an unknown mode, ${EXITS}`, `use only ${MODES.join(", ")}`);
  }
  for (const [mode, flag] of Object.entries(MODE_FILES)) {
    const file = apiServer.argument(flag);
    if (modes.includes(mode) && file.empty) argument.error(`the mode ${mode} needs ${flag}, ${EXITS}`, "set it");
    if (!modes.includes(mode) && file.filled) {
      file.error(`${flag} needs the mode ${mode}, ${EXITS}`, `add authorization-mode: ${mode}`);
    }
  }
}

function checkWebhook(webhook: Field, apiServer: Program, context: Context): void {
  const conditions: typeof WEBHOOK_NEEDS = webhook.get("matchConditions").filled
    ? { matchConditionSubjectAccessReviewVersion: ["v1"] }
    : {};
  for (const [key, choices] of Object.entries({ ...WEBHOOK_NEEDS, ...conditions })) {
    const field = webhook.get(key);
    if (field.empty || (choices.length > 0 && field.isNot(...choices))) {
      field.error(
        `the webhook has no valid ${key}, ${EXITS}`,
        `set it${choices.length ? " to " : ""}${choices.join(" or ")}`,
      );
    }
  }
  checkReadable(webhook.get("connectionInfo", "kubeConfigFile"), apiServer, context);
}
