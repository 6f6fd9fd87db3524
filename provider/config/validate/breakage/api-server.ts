import { ConfigError } from "../../../core/problem";
import { hasUnknown } from "../../../core/unknown";
import { equalValues, isMapping } from "../../../core/value";
import { AUDIT_POLICY } from "../../generate/kubernetes-defaults";
import { readYaml } from "../../yaml/read";
import type { Context } from "../context";
import { Field, forEachRepeat } from "../field";
import { checkAuthorizers } from "./authorizers";
import type { Effective } from "./effective";
import { checkReadable } from "./mounts";
import { partsOf, type Program } from "./programs";
import { mismatches } from "./schema";
import { Table } from "./table";
import { ADMISSION_PLUGINS } from "./tables/gates";
import { AUTHENTICATION_CONFIGURATION, POLICY } from "./tables/schemas";
import { lookUp } from "./unknown-name";

const PLUGINS = new Table(ADMISSION_PLUGINS);
const AUTHENTICATION = new Table(AUTHENTICATION_CONFIGURATION);
const AUDIT = new Table(POLICY);

const AUDIT_LEVELS = ["None", "Metadata", "Request", "RequestResponse"];
const EXITS = "so kube-apiserver does not start";

/** Settings of the API server that it refuses, alone or together. */
export function checkApiServer(config: Effective): void {
  const { context } = config;
  const plugins = context.v1alpha1.get("cluster", "apiServer", "admissionControl").sections();
  for (const plugin of [...plugins, ...context.all("KubeAdmissionControlConfig")]) {
    if (plugin.get("name").is("PodSecurity")) checkExemptions(plugin.get("configuration", "exemptions"));
  }

  const apiServer = config.programs["kube-apiserver"];
  if (!apiServer) return;
  checkAuthorizers(apiServer, context);
  checkAuditPolicy(apiServer, config);
  const authentication = context.first("KubeAuthenticationConfig")?.get("configuration");
  if (authentication && apiServer.isDocument) checkAuthenticationDocument(authentication, apiServer);
  if (!apiServer.args.filled) return;
  checkAdmissionPlugins(apiServer);
  if (!apiServer.isDocument) checkAuthenticationFlags(apiServer, context);
}

function checkExemptions(exemptions: Field): void {
  for (const list of ["namespaces", "runtimeClasses", "usernames"]) {
    forEachRepeat(exemptions.get(list).items, (repeat, first) =>
      repeat.error(
        `${repeat.quoted} is exempted from PodSecurity twice, and kube-apiserver does not start with a duplicate`,
        "leave it out of the patch: lists append, and the generated config already exempts the namespace kube-system",
        first,
      ),
    );
  }
}

function checkAdmissionPlugins(apiServer: Program): void {
  const [enable, disable] = [
    apiServer.argument("enable-admission-plugins"),
    apiServer.argument("disable-admission-plugins"),
  ];
  for (const argument of [enable, disable]) {
    for (const name of partsOf(argument) ?? []) lookUp(PLUGINS, apiServer, "admission plugin", name, argument);
  }
  const enabled = ["NodeRestriction", ...(partsOf(enable) ?? [])];
  for (const name of partsOf(disable)?.filter((each) => enabled.includes(each)) ?? []) {
    const fix = "leave it out of one list; Talos always enables NodeRestriction";
    disable.error(`the admission plugin ${name} is both enabled and disabled, ${EXITS}`, fix);
  }
}

function checkAuditPolicy(apiServer: Program, { context, talos }: Effective): void {
  const policy = context.first("KubeAuditPolicyConfig")?.get("configuration") ?? apiServer.section.get("auditPolicy");
  const isOwn = policy.filled && !equalValues(policy.value, AUDIT_POLICY);
  const schema = isOwn ? AUDIT.at(talos.kubernetesTypes) : undefined;
  if (!schema) return;
  for (const { field, message, fix } of mismatches(policy, "Policy", schema)) {
    field.error(`${message}, so Talos does not start the control plane`, fix);
  }
  if (!apiServer.argument("audit-policy-file").absent) return;
  const rules = policy.get("rules");
  if (rules.empty) rules.error(`the audit policy has no rules, ${EXITS}`, "add one, such as level: Metadata");
  for (const level of rules.items.map((rule) => rule.get("level"))) {
    if (level.isNot(...AUDIT_LEVELS)) level.error(`this is no audit level, ${EXITS}`, `use ${AUDIT_LEVELS.join(", ")}`);
  }
}

function checkAuthenticationDocument(configuration: Field, apiServer: Program): void {
  const schema = AUTHENTICATION.at(apiServer.minor);
  for (const { field, message, fix } of schema
    ? mismatches(configuration, "AuthenticationConfiguration", schema)
    : []) {
    field[schema?.isCertain ? "error" : "advise"](`${message}, ${EXITS}`, fix);
  }

  const [anonymous, probes] = [configuration.get("anonymous"), apiServer.section.get("startupProbes")];
  if (!anonymous.present || hasUnknown(anonymous.value) || !(probes.absent || probes.filled)) return;
  const paths = anonymous.get("conditions").items.map((condition) => condition.get("path").text);
  const isOpen = (path: string) => anonymous.get("enabled").filled && (paths.length === 0 || paths.includes(path));
  if (!isOpen("/livez")) {
    anonymous.error(
      "the probes of kube-apiserver call /livez without credentials, so the kubelet kills it again and again",
      "let anonymous callers reach /livez and /readyz, or set startupProbes: false in KubeAPIServerConfig",
    );
  }
}

function checkAuthenticationFlags(apiServer: Program, context: Context): void {
  const [issuer, client] = [apiServer.argument("oidc-issuer-url"), apiServer.argument("oidc-client-id")];
  const path = apiServer.argument("authentication-config");
  const oidc = apiServer.args.entries.find((entry) => apiServer.flagOf(entry).startsWith("oidc-") && entry.present);
  if (oidc && path.filled) {
    oidc.error(
      `${oidc.key} is set together with authentication-config, ${EXITS}`,
      "describe the issuer in the file",
      path,
    );
  } else if (oidc && path.empty && (issuer.empty || client.empty)) {
    oidc.error(`the oidc- flags need both oidc-issuer-url and oidc-client-id, ${EXITS}`, "set both");
  } else if (issuer.text && !/^(https:\/\/|\$\()/i.test(issuer.text)) {
    issuer.error(`oidc-issuer-url is not an HTTPS URL, ${EXITS}`, "start it with https://");
  }

  const content = checkReadable(path, apiServer, context)?.get("content");
  if (content?.text) checkAuthenticationFile(content, apiServer);
}

function checkAuthenticationFile(content: Field, apiServer: Program): void {
  let data;
  try {
    data = readYaml(content.text!, "content")[0]?.data;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const [{ source, fix = "mend it" } = {}] = error.problems;
    return content.error(`the authentication file is not valid YAML at its line ${source?.line ?? 1}, ${EXITS}`, fix);
  }
  const file = Field.root(isMapping(data) ? data : {}, []);
  if (file.get("anonymous").present) {
    content.error(
      `the authentication file has an anonymous section, and Talos also passes anonymous-auth, ${EXITS}`,
      "remove the section; from Talos 1.14, KubeAuthenticationConfig can hold it",
    );
  }
  const schema = AUTHENTICATION.at(apiServer.minor);
  for (const { message, fix } of schema?.isCertain ? mismatches(file, "AuthenticationConfiguration", schema) : []) {
    content.error(`in the authentication file, ${message}, ${EXITS}`, fix);
  }
}
