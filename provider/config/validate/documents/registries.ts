import type { Context, DocumentRules } from "../context";
import { excludeEachOther, type Field } from "../field";
import { isQualifiedName, QUALIFIED_NAME_FIX } from "../components";
import { checkPem } from "../pem";
import { checkRuntimeSpec } from "../runtime-spec";
import { checkUrl } from "../syntax";

const REGISTRY = "the registry's host, such as docker.io";

export const REGISTRY_RULES: DocumentRules = {
  RegistryTLSConfig: checkRegistryTls,
  RegistryAuthConfig(registry) {
    registry.get("name").require(REGISTRY);
    const [username, token, auth] = [registry.get("username"), registry.get("identityToken"), registry.get("auth")];
    excludeEachOther(token, username);
    excludeEachOther(auth, username.filled ? username : token);
  },
  RegistryMirrorConfig(registry) {
    registry.get("name").require(REGISTRY);
    for (const endpoint of registry.get("endpoints").items) {
      checkUrl(endpoint.get("url"), { example: "https://mirror.example.com", schemes: ["http", "https"] });
    }
  },
  ImageVerificationConfig: (verification) => verification.get("rules").items.forEach(checkVerificationRule),
  CRIBaseRuntimeSpecConfig: (spec) => checkRuntimeSpec(spec.get("overrides")),
  CRICustomizationConfig(customization) {
    const name = customization.get("name");
    name.expect(isQualifiedName, "a valid name", QUALIFIED_NAME_FIX);
    if (name.is("customization")) name.error("Talos keeps this name for the machine.files entry", "choose another");
  },
};

function checkRegistryTls(registry: Field, context: Context): void {
  registry.get("name").require(REGISTRY);
  if (registry.get("ca").filled) checkPem(registry.get("ca"), "trustedRoots");
  const identity = registry.get("clientIdentity");
  if (!identity.present) return;
  checkPem(identity.get("cert"), context.release.registryIdentityInBlocks ? "certificateBlocks" : "certificate");
  checkPem(identity.get("key"), context.release.registryIdentityInBlocks ? "blocks" : "pkcs8Key");
}

function checkVerificationRule(rule: Field): void {
  checkImagePattern(rule.get("image").require("a pattern such as ghcr.io/example/*"));

  const [keyless, publicKey] = [rule.get("keyless"), rule.get("publicKey")];
  const [skip, deny] = [rule.get("skip"), rule.get("deny")];
  const [, second] = [...[skip, deny].filter((flag) => flag.filled), ...[keyless, publicKey].filter((v) => v.present)];
  if (second || (skip.empty && deny.empty && keyless.absent && publicKey.absent)) {
    const fix = "set exactly one of skip: true, deny: true, keyless and publicKey";
    (second ?? rule).error(`the rule has ${second ? "more than one" : "no"} way to treat the image`, fix);
  }
  if (publicKey.present) publicKey.get("certificate").require("the signer's certificate, in PEM");
  if (!keyless.present) return;
  keyless.get("issuer").require("the OIDC issuer's URL");
  if (keyless.get("subjectRegex").empty) keyless.get("subject").require("the signer's identity, or set subjectRegex");
}

function checkImagePattern(image: Field): void {
  const pattern = image.text ?? "";
  const slash = pattern.indexOf("/");
  if (pattern.includes("@") || (slash >= 0 && pattern.includes(":", slash))) {
    image.warn("a pattern is matched without the image's tag and digest", "leave them out of the pattern");
  }
  if (slash < 0 && pattern !== "" && pattern !== "*") {
    image.warn("a pattern is matched against the image's full name", "start it with the registry, as in docker.io/");
  }
}
