import { describe, expect, test } from "vitest";
import { formatSecrets, parseSecrets, renderConfig } from "../../../sdk/config";
import { mustRun, scratch } from "../../support/run";
import { documentOf, optionsFor, problemsOf, secrets } from "../render/support";

const key = (name, fill) => ({ name, secret: Buffer.alloc(32, fill).toString("base64") });
const configWith = (providers, resources = ["secrets"]) => ({ resources: [{ providers, resources }] });

/** The bundle of a 1.14 control plane that encrypts like this, after a trip through secrets.yaml. */
function adopted(config) {
  const patches = [
    { document: "KubeEtcdEncryptionConfig", patch: [{ op: "replace", path: "/config", value: config }] },
  ];
  return parseSecrets(formatSecrets(parseSecrets(renderConfig(optionsFor(14, { patches })).text)));
}

describe.each([
  ["another name", configWith([{ secretbox: { keys: [key("mine", 1)] } }])],
  ["several keys", configWith([{ secretbox: { keys: [key("key3", 1), key("key2", 2)] } }, { identity: {} }])],
  ["another cipher", configWith([{ aesgcm: { keys: [key("a", 1)] } }, { secretbox: { keys: [key("key2", 2)] } }])],
  ["more resources", configWith([{ secretbox: { keys: [key("key2", 1)] } }], ["secrets", "configmaps"])],
])("encryption with %s", (_, config) => {
  const bundle = adopted(config);

  test("is rendered as it was", () => {
    const { text } = renderConfig(optionsFor(14, { secrets: bundle }));
    expect(documentOf(text, "KubeEtcdEncryptionConfig").config).toEqual(config);
  });

  test("is refused for a contract that cannot say it", () => {
    expect(problemsOf(() => renderConfig(optionsFor(13, { secrets: bundle })))).toEqual([
      expect.stringContaining("unreadable"),
    ]);
  });
});

test("the usual keys leave the bundle as talosctl writes it", () => {
  expect(parseSecrets(renderConfig(optionsFor(14)).text)).toEqual(secrets);
});

test("a key that was changed beside the adopted config is refused", () => {
  const bundle = adopted(configWith([{ secretbox: { keys: [key("mine", 1)] } }]));
  const changed = { ...bundle, secrets: { ...bundle.secrets, secretboxencryptionsecret: key("", 2).secret } };
  expect(() => formatSecrets(changed)).toThrow(/etcdencryptionconfig/);
});

test("talosctl still reads the secrets.yaml", async () => {
  const cwd = scratch({
    "secrets.yaml": formatSecrets(adopted(configWith([{ secretbox: { keys: [key("mine", 1)] } }]))),
  });
  const args = "gen config a https://192.0.2.10:6443 --with-secrets secrets.yaml -t worker -o -".split(" ");
  expect((await mustRun("talosctl", args, { cwd })).stdout).toContain(secrets.trustdinfo.token);
});
