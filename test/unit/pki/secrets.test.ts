import { X509Certificate } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { formatSecrets, generateSecrets, parseSecrets, renderConfig } from "../../../sdk/config";
import { minors, oldSecrets, optionsFor, problemsOf, secrets } from "../render/support";
import { mustRun, scratch } from "../../support/run";

const pem = (encoded) => Buffer.from(encoded, "base64").toString();
const refusal = (text) => problemsOf(() => parseSecrets(text));
const withCerts = (certs) => formatSecrets({ ...secrets, certs: { ...secrets.certs, ...certs } });

async function talosctlSecrets(flags, files) {
  const cwd = scratch(files);
  await mustRun("talosctl", ["gen", "secrets", ...flags], { cwd });
  return fs.readFileSync(path.join(cwd, "secrets.yaml"), "utf8");
}

/** All of a bundle that is not random. */
function traits({ certs, ...rest }) {
  const describeCertificate = (crt) => {
    const { subject, issuer, ca, keyUsage, validFrom, validTo, publicKey } = new X509Certificate(pem(crt));
    return [subject, issuer, ca, keyUsage, Date.parse(validTo) - Date.parse(validFrom), publicKey.asymmetricKeyDetails];
  };
  return {
    lengths: JSON.stringify(rest, (_, value) => (typeof value === "string" ? value.length : value)),
    labels: Object.entries(certs).map(([name, { key }]) => [name, pem(key).split("\n")[0]]),
    certificates: Object.values(certs).map(({ crt }) => crt && describeCertificate(crt)),
  };
}

describe("interchange with talosctl", () => {
  test.each(["v1.2", "v1.6", "v1.12"])(
    "a bundle for %s is like talosctl's, and theirs is read whole",
    async (version) => {
      const [theirs, ours] = await Promise.all([
        talosctlSecrets([`--talos-version=${version}`]),
        generateSecrets({ talosVersion: version }),
      ]);
      expect(formatSecrets(parseSecrets(theirs))).toBe(theirs);
      expect(traits(ours)).toEqual(traits(parseSecrets(theirs)));
    },
  );

  test("talosctl takes the same bundle out of our config as we do", async () => {
    const config = renderConfig(optionsFor(12)).text;
    const theirs = await talosctlSecrets(["--from-controlplane-config=c.yaml"], { "c.yaml": config });
    expect(formatSecrets(parseSecrets(config))).toBe(theirs);
  });
});

test("no two bundles share a value", () => {
  const values = (bundle) => formatSecrets(bundle).match(/(?<=: ).+/g);
  expect(new Set([...values(secrets), ...values(oldSecrets)]).size).toBe(28);
});

describe("reading a config", () => {
  test.each(minors(0, 14))("a control plane of contract v1.%i gives its bundle, and a worker is refused", (minor) => {
    const options = optionsFor(minor);
    expect(parseSecrets(renderConfig(options).text)).toEqual(options.secrets);
    const worker = renderConfig({ ...options, machineType: "worker" }).text;
    expect(refusal(worker)).toEqual([expect.stringContaining("a worker's config")]);
  });

  test.each([12, 14])("both encryption secrets come back from contract v1.%i", (minor) => {
    for (const bundle of [oldSecrets, { ...secrets, secrets: { ...oldSecrets.secrets, ...secrets.secrets } }]) {
      expect(parseSecrets(renderConfig(optionsFor(minor, { secrets: bundle })).text)).toEqual(bundle);
    }
  });

  test("a config that Talos has redacted is refused", () => {
    const config = renderConfig(optionsFor(12)).text.replace(secrets.trustdinfo.token, "'******'");
    expect(refusal(config)).toEqual([expect.stringContaining("redacted")]);
  });
});

describe("a bad bundle", () => {
  test("each missing field is named", () => {
    const text = formatSecrets(secrets).replace(/ +(bootstraptoken|secretbox\w+):.*\n/g, "");
    expect(refusal(text)).toEqual([
      expect.stringContaining("secrets.bootstraptoken: is missing"),
      expect.stringContaining("neither secretboxencryptionsecret nor aescbcencryptionsecret"),
    ]);
  });

  test("a key that does not match its certificate is refused, and not shown", () => {
    const problems = refusal(withCerts({ os: { crt: secrets.certs.os.crt, key: oldSecrets.certs.os.key } }));
    expect(problems).toEqual([expect.stringMatching(/^secrets, line \d+.*certs.os.key: does not match/)]);
    expect(problems.join()).not.toContain(oldSecrets.certs.os.key.slice(60, 90));
  });

  test("PEM that is not in base64 is refused", () => {
    const { crt, key } = secrets.certs.etcd;
    expect(refusal(withCerts({ etcd: { crt: pem(crt), key } }))).toEqual([expect.stringContaining("not base64 of")]);
  });

  test.each([
    ["", "is empty"],
    ["./secrets.yaml", "not its path"],
    ["context: a\ncontexts: {}", "neither"],
    [undefined, "must be the text"],
  ])("%j is no bundle", (text, message) => expect(refusal(text)).toEqual([expect.stringContaining(message)]));
});

test("a file as Windows saves it gives the same bundle", () => {
  const text = `\ufeff---\n${formatSecrets(secrets)}---\n`.replaceAll("\n", "\r\n");
  expect(parseSecrets(text)).toEqual(secrets);
  expect(parseSecrets(Buffer.from(text, "utf16le"))).toEqual(secrets);
});
