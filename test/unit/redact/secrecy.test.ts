import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffViews, formatChanges } from "../../../provider/config/diff";
import { hashKeyOf, readView, Secrecy, viewOf } from "../../../provider/config/redact";
import { render } from "../../../provider/config/render";
import { unknownSecrets } from "../../../provider/config/secrets";
import { UNKNOWN } from "../../../provider/core/unknown";
import { NEWEST_TALOS } from "../../../provider/core/version";
import { loadConfig } from "../../../provider/config/yaml";
import { formatSecrets, recipes } from "../../../sdk/config";
import { minors, oldSecrets, optionsFor, secrets } from "../render/support";
import { document, file, hashKey, machine, preview, resolve, secret } from "./support";

const pem = (encoded) => Buffer.from(encoded, "base64").toString();
const base64 = (text) => Buffer.from(text).toString("base64");

/** A piece of each of a bundle's secrets that no other has, in base64 and in PEM. */
function piecesOf(bundle) {
  const keys = Object.values(bundle.certs).flatMap(({ key }) => [
    key.slice(90, 120),
    pem(key).split("\n")[1].slice(-30),
  ]);
  return [...keys, bundle.cluster.secret, bundle.trustdinfo.token, ...Object.values(bundle.secrets)];
}

describe("what Talos redacts", () => {
  test.each(minors(0, 14))("nothing of the bundle is in the view of contract v1.%i", (minor) => {
    const options = optionsFor(minor);
    const view = viewOf(render(options).config, { hashKey });
    for (const piece of piecesOf(options.secrets)) expect(view).not.toContain(piece);
    expect(view).toContain("https://192.0.2.10:6443");
  });

  test("it is masked where a file repeats it, indented, relabelled or in base64", () => {
    const key = pem(secrets.certs.os.key);
    const copies = [
      formatSecrets(secrets),
      key.replaceAll("\n", "\r\n    "),
      key.replaceAll("ED25519 ", ""),
      JSON.stringify(key),
    ];
    const files = [...copies, base64(secrets.trustdinfo.token)].map((text, at) =>
      file(`/var/${at}`, `start\n${text}\nend`),
    );
    const view = viewOf(render(optionsFor(14, { ...machine({ files }), validate: false })).config, { hashKey });
    for (const piece of [...piecesOf(secrets), base64(secrets.trustdinfo.token)]) expect(view).not.toContain(piece);
    expect(view).toContain("start\\n");
  });

  test("a worker's file cannot show a key that only the bundle has", () => {
    const { view } = preview(12, {
      machineType: "worker",
      ...machine({ files: [file("/var/a", formatSecrets(secrets))] }),
    });
    for (const piece of piecesOf(secrets)) expect(view).not.toContain(piece);
  });

  test("of a SideroLink URL only the token is masked", () => {
    const patches = [
      document("SideroLinkConfig", { apiUrl: "https://omni.example.com/?jointoken=ab&grpc_tunnel=true" }),
    ];
    expect(preview(12, { patches }).listing).toContain("https://omni.example.com/?jointoken=[secret]&grpc_tunnel=true");
  });

  test("kinds and fields that the model lacks are masked", () => {
    const patches = [document("NewConfig", { name: "one", deep: { token: "abc" } }), { machine: { novelty: 7 } }];
    const { listing } = preview(14, { osVersion: "v1.15", allowUnknownVersion: true, patches });
    expect(listing).toContain("+ NewConfig/one: { deep: [secret] }");
    expect(listing).toContain("+ machine.novelty: [secret]");
  });
});

describe("what the program marks", () => {
  const link = (fields) => ({ patches: [document("LinkConfig", { name: "eth0", ...fields })] });

  test.each([
    ["a duration", machine({ time: { bootTimeout: secret("90s") } }), "1m30s"],
    ["a number in a string field", machine({ sysctls: { a: secret(31337) } }), "31337"],
    ["a number in hexadecimal", { patches: [secret("machine: {kubelet: {extraConfig: {a: 0x7A69}}}")] }, "31337"],
    ["an address", link({ addresses: [{ address: secret("2001:DB8:0:0::7/64") }] }), "db8::7"],
    ["a URL", { registryMirrors: { a: [secret("HTTPS://example.com/é")] } }, "%C3%A9"],
    ["a disk in CEL", { installDisk: secret('/dev/by-id/"quoted"') }, "quoted"],
    ["a version in an image", { kubernetesVersion: secret("1.36.77") }, "36.77"],
    ["a document's name", { registryMirrors: secret({ "hidden.example.com": "https://m" }) }, "hidden.example"],
    [
      "a mirror's host as a name",
      {
        patches: [
          recipes.registryMirrors({
            a: { endpoints: [secret("https://hidden.example.com:5000")], username: "u", password: "p" },
          }),
        ],
      },
      "hidden.example",
    ],
    ["a map key", machine({ env: secret({ HIDDEN_NAME: "x" }) }), "HIDDEN_NAME"],
    [
      "a key in a pointer",
      {
        patches: [
          secret([
            { op: "add", path: "/machine/env", value: {} },
            { op: "add", path: "/machine/env/a~1hidden", value: "v" },
          ]),
        ],
      },
      "hidden",
    ],
    [
      "a file's bytes",
      { patches: [{ name: "a.yaml", patch: secret(Buffer.from("\ufeffmachine: {env: {A: from-bytes}}", "utf16le")) }] },
      "from-bytes",
    ],
    ["a list of patches", { patches: secret(["machine: {env: {A: &a in-a-list, B: *a}}"]) }, "in-a-list"],
    ["text with a part that is unknown", machine({ env: { A: secret(`known-part:${UNKNOWN}`) } }), "known-part"],
  ])("%s is masked in the form that the config gives it", (_, options, shown) => {
    const { text, view } = preview(14, options);
    expect(text).toContain(shown);
    expect(view).not.toContain(shown);
  });

  test("a secret endpoint's host is masked among the API server's names", () => {
    expect(preview(11, { clusterEndpoint: secret("https://hidden.example.com:6443") }).view).not.toContain("hidden");
  });

  test("secret data leaves only its structure", () => {
    const { listing } = preview(12, { data: secret(preview(12, { hostname: "hidden-host" }).text) });
    expect(listing).toContain("+ HostnameConfig: { auto: [secret], hostname: [secret] }");
    expect(listing).not.toMatch(/hidden-host|192\.0\.2\.10|cluster\.local/);
  });

  test("a secret true or 1 is masked only under its own key", () => {
    const { listing } = preview(12, machine({ sysctls: { a: secret("1"), b: "1" }, install: { wipe: secret(true) } }));
    expect(listing).toContain('+ machine.sysctls: { a: [secret], b: "1" }');
    expect(listing).toMatch(/wipe: \[secret\]/);
    expect(listing).toMatch(/diskQuotaSupport: true/);
  });

  test("a short value is masked where an operation or an option puts it", () => {
    const patches = [[{ op: "add", path: "/machine/sysctls/a", value: secret("7") }]];
    const { listing } = preview(12, { sysctls: { b: "8" }, apiServerPort: secret(81), patches });
    expect(listing).toContain('{ a: [secret], b: "8" }');
    expect(listing).toContain("localAPIServerPort: [secret]");
  });

  test("a short secret does not mask a part of an unknown value", () => {
    expect(preview(12, machine({ env: { A: secret("80e4"), B: `${UNKNOWN}/24` } })).listing).toContain(
      '"[unknown]/24"',
    );
  });

  test("a short secret does not give itself away by masking a part of a word", () => {
    const { listing } = preview(
      12,
      machine({ env: { A: secret("pass"), B: "bypass", C: secret("10.0.0.1"), D: "10.0.0.10" } }),
    );
    expect(listing).toContain('{ A: [secret], B: "bypass", C: [secret], D: "10.0.0.10" }');
  });

  test("no generated secret survives redaction", () => {
    const body = fc.string({
      unit: fc.oneof(fc.constantFrom(..."\"'\\\n :#/é$&"), fc.stringMatching(/^\w$/)),
      maxLength: 30,
    });
    const placements = [
      (value) => machine({ env: { A: secret(value) } }),
      (value) => machine({ env: secret({ [value]: "x" }) }),
      (value) => machine({ env: { A: secret(value) }, files: [file("/var/a", `a\n${value}${value}\nb`)] }),
      (value) => machine({ env: { A: secret(value), B: JSON.stringify({ value }) } }),
      (value) => machine({ kubelet: { extraConfig: { deep: [secret({ list: [value] })] } } }),
      (value) => ({ patches: [secret(JSON.stringify({ machine: { nodeAnnotations: { [value]: value } } }))] }),
      (value) => ({ patches: [secret([{ op: "add", path: "/machine/certSANs/-", value }])] }),
      (value) => ({
        patches: [
          document("RegistryAuthConfig", { name: "a", password: value }),
          { machine: { env: { A: `x${value}y` } } },
        ],
      }),
      (value) => ({
        patches: [secret(document("ExtensionServiceConfig", { name: value, environment: [`A=${value}`] }))],
      }),
      (value) => ({ installDisk: secret(value) }),
      (value) => ({ clusterName: secret(value) }),
    ];
    fc.assert(
      fc.property(fc.constantFrom(12, 14), fc.constantFrom(...placements), body, body, (minor, place, head, tail) => {
        const { text, config, view, listing, secrecy } = preview(minor, place(`${head}Zq7canary${tail}`));
        const stored = Secrecy.fromStored(secrecy.toStored(config));
        expect(text).toContain("Zq7canary");
        expect(view + listing).not.toContain("Zq7canary");
        expect(viewOf(loadConfig(text, { osVersion: NEWEST_TALOS }), { secrecy: stored, hashKey })).toBe(view);
      }),
      { numRuns: 300 },
    );
  });
});

describe("tags", () => {
  const { config, secrecy, view } = preview(12, machine({ env: { A: secret("same-value"), B: secret("same-value") } }));

  test("they depend on the cluster's key, and do not show that two secrets are equal", () => {
    const { env } = readView(view)[0].machine;
    expect(env.A).not.toBe(env.B);
    expect(readView(viewOf(config, { secrecy, hashKey: hashKeyOf(oldSecrets) }))[0].machine.env.A).not.toBe(env.A);
  });

  test("while the key is unknown they say nothing of the value", () => {
    const first = viewOf(config, { secrecy, hashKey: hashKeyOf(unknownSecrets(NEWEST_TALOS)) });
    expect(new Set(first.match(/\[secret.*?\]/g))).toEqual(new Set(["[secret:?]"]));
  });
});

describe("a refresh, which has only the stored secrecy", () => {
  const LONG = `a long secret: ${"0123456789".repeat(200)}`;
  const files = [file("/var/plain", "readable"), file("/var/hidden", secret(LONG))];
  const declared = preview(
    12,
    machine({ files, env: { PIN: secret("1") }, certSANs: ["plain", secret("hidden-san")] }),
  );
  const stored = declared.secrecy.toStored(declared.config);

  /** The preview after the node's config was replaced. */
  const drift = (fields) => {
    const { config } = render(optionsFor(12, { ...machine(fields), validate: false }));
    const actual = viewOf(config, { secrecy: Secrecy.fromStored(stored), hashKey });
    return { actual, lines: formatChanges(diffViews(actual, declared.view)) };
  };
  const same = { files: [files[0], file("/var/hidden", LONG)], env: { PIN: "1" }, certSANs: ["plain", "hidden-san"] };

  test("the stored form is small, and holds no long secret", () => {
    expect(stored.length).toBeLessThan(1500);
    for (const piece of [
      LONG.slice(20, 50),
      secrets.trustdinfo.token,
      secrets.cluster.secret,
      secrets.certs.k8s.key.slice(90, 120),
    ]) {
      expect(stored).not.toContain(piece);
    }
  });

  test("a config without drift has the same view", () => expect(drift(same).actual).toBe(declared.view));

  test("a secret that moved stays masked", () => {
    const { actual, lines } = drift({ ...same, files: same.files.toReversed(), nodeLabels: { a: `x ${LONG} y` } });
    expect(actual).not.toContain("0123456789");
    expect(lines).toContain("moved");
  });

  test("a password that left the field that Talos redacts stays masked", () => {
    const login = document("RegistryAuthConfig", { name: "a", username: "u", password: "registry-password" });
    const { config, secrecy } = preview(12, { patches: [login] });
    const moved = preview(12, machine({ env: { A: "u:registry-password" } })).config;
    expect(viewOf(moved, { secrecy: Secrecy.fromStored(secrecy.toStored(config)), hashKey })).toContain('"u:[secret');
  });

  test("another value at a secret's place is masked too", () => {
    const { actual, lines } = drift({ ...same, files: [files[0], file("/var/hidden", "rotated")], env: { PIN: "2" } });
    expect(actual).not.toContain("rotated");
    expect(actual).toContain("readable");
    expect(lines.split("\n")).toEqual([
      "~ machine.files[1].content: [secret] => [secret] (secret changed)",
      "~ machine.env.PIN: [secret] => [secret] (secret changed)",
    ]);
  });

  test("with the config at hand it scrubs a node's reply line by line", () => {
    const { config, secrecy } = preview(
      12,
      machine({ files: [file("/var/a", secret("first secret line\nsecond secret line\n"))] }),
    );
    const reply = `-    token: ${secrets.trustdinfo.token}\n+        second secret line\n`;
    expect(Secrecy.fromStored(secrecy.toStored(config)).including(config).scrub(reply)).toBe(
      "-    token: [secret]\n+        [secret]\n",
    );
  });
});

describe("errors", () => {
  test.each([
    ["a syntax error", "machine:\n  env: {A: canary-value\n"],
    ["an alias", "machine:\n  env: {A: *canary-value}\n"],
    ["an unknown key", "machine:\n  canary-value: 1\n"],
    ["a duplicate key", "machine:\n  env: {canary-value: a, canary-value: b}\n"],
    ["a bad value", "machine:\n  time: {bootTimeout: canary-value}\n"],
    ["an unknown kind", "apiVersion: v1alpha1\nkind: canary-value\n"],
    ["a value that is not valid", 'cluster:\n  network: {dnsDomain: "canary-value\\t!"}\n'],
    ["a pointer", '[{"op": "remove", "path": "/machine/canary-value~1x/y"}]'],
    ["an operation", '[{"op": "canary-value", "path": "/machine"}]'],
    ["text that is no patch", "canary-value"],
  ])("%s in a secret patch is not quoted", (_, patch) => {
    const { options, secrecy } = resolve(12, { patches: [secret(patch)], validate: true });
    const attempt = () => {
      try {
        render(options);
      } catch (error) {
        throw secrecy.scrubError(error);
      }
    };
    expect(attempt).toThrow(/patches\[0\]/);
    expect(attempt).not.toThrow(/canary/);
  });

  test("a short secret is scrubbed only where it is quoted", () => {
    const secrecy = Secrecy.of([{ path: ["hostname"], value: "a" }]);
    expect(secrecy.scrub('"a" is not a name')).toBe('"[secret]" is not a name');
  });
});

test.each([
  ["a disk's size", (size) => ({ machine: { install: { diskSelector: { size } } } }), ">= 731GB", ">= 5TB"],
  ["a switch that is turned round", (disabled) => ({ cluster: { proxy: { disabled } } }), true, false],
  ["a renamed switch", (value) => ({ machine: { network: { disableSearchDomain: value } } }), true, false],
  ["a moved switch", (value) => ({ machine: { features: { imageCache: { localEnabled: value } } } }), true, false],
])("translation does not uncover %s", (_title, patchOf, ...values) => {
  const listings = (mark) =>
    values.map((value) => preview(14, { translate: true, patches: [patchOf(mark(value))] }).listing.split("\n"));
  const [[plain, other], [masked]] = [listings((value) => value), listings(secret)];
  const telling = plain.filter((line) => !other.includes(line));
  expect(telling).not.toEqual([]);
  expect(masked.filter((line) => telling.includes(line))).toEqual([]);
});
