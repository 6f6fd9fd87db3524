import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { diffRevealed, diffViews, formatChanges } from "../../../provider/config/diff";
import { readView, revealedViewOf, Secrecy, shownValue, viewOf } from "../../../provider/config/redact";
import { render } from "../../../provider/config/render";
import { conceal } from "../../../provider/inventory/references";
import { optionsFor, problemsOf } from "../render/support";
import { changes, document, file, hashKey, machine, preview } from "./support";

/** An ordinary word, so that only its surroundings can give it away. */
const X = "canary";

const base64 = (text) => Buffer.from(text).toString("base64");
const withFile = (content, path = "/var/a") => [{ machine: { files: [file(path, content)] } }];
const masked = (content, path) =>
  readView(viewOf(withFile(content, path), { hashKey }))[0].machine.files[0].content.replace(/\[secret:\w+\]/g, "#");

describe("in text", () => {
  // `%` is the credential.
  test.each([
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\ndata:\n  user: %\n  b: '%'\ntype: Opaque\n",
    "stringData:\r\n  config: |\r\n    %\r\nkind: 'Secret'\r\n---\r\nkind: ConfigMap\r\ndata:\r\n  a: b\r\n",
    '{"kind":"Secret","data":{"a":"%"},"type":"Opaque"}',
    "kind: List\nitems:\n  - { kind: Secret, stringData: { a: % } }\n  - kind: ConfigMap\n    data: { a: b }\n",
    "kind: SecretList\nitems:\n  - data: { a: % }\n",
    "kind: ConfigMap\ndata:\n  a.yaml: |\n    kind: Secret\n    data:\n      a: %\n  b: c\n",
    "kind: Secret\nmetadata:\n  annotations:\n    a: &a %\nstringData:\n  a: *a\n",
    "kind: Secret\nmetadata:\n  name: {{ .Name }}\ndata:\n  a: %\n",
    "env:\n  - name: DB_PASSWORD\n    value: %\n  - value: %\n    name: apiKey\n  - name: HOST\n    value: db\n",
    "Authorization: Bearer %\nAccept: text/plain",
    "curl -H 'Authorization: Basic %' -H \"X-Api-Key: %\" -u me:% https://example.com",
    '[host."https://example.com".header]\n  authorization = ["Basic %"]\n',
    '{"auths":{"ghcr.io":{"auth":"%","email":"a@example.com"}}}',
    '{"config":"{\\"auth\\":\\"%\\"}"}',
    '[plugins.auth]\n  username = "me"\n  password = "%"\n  identitytoken = \'%\'\n',
    "https://example.com/a.yaml?ref=main&private_token=%&x=1 https://example.com/?sig=%",
    "https://%%@github.com/a/b.git",
    "postgres://me:%@db/app me:%@tcp(db)/app",
    "console=ttyS0 talos.config.oauth.client_secret=% talos.environment=TOKEN=% talos.config.inline=% quiet",
    "export TS_AUTHKEY=%\nPGPASSWORD='%'\nSECRET_KEY_BASE=%\nKEY=%\nHOST=db\n",
    "[Interface]\nPrivateKey = %\n[Peer]\nPublicKey = abc=\nPresharedKey = %\n",
    "tunnel run --token % --api-key=% --name a",
    'args:\n  - --token\n  - %\n  - --password=%\ncommand: ["a", "--secret", "%"]\n',
    "password: % # rotated\nsecret: >-\n  %\ntokens:\n- %\n- %\nuser: me\nflow: { token: %, a: b }\n",
    "machine example.com login me password %\nrequirepass %\n<password>%</password>",
    "MONITOR ups@host 1 monuser % secondary",
    "https://hooks.slack.com/services/%",
  ])("%j", (template) => {
    expect(masked(template.replaceAll("%", X))).toBe(template.replace(/%+/g, "#"));
  });

  test.each([
    "tolerations:\n  - key: node-role.kubernetes.io/control-plane\n    operator: Exists\ntopologyKey: kubernetes.io/hostname\n",
    "env:\n  - name: TOKEN\n    valueFrom:\n      secretKeyRef: { name: a, key: token }\n  - name: A\n    value: b\n",
    "secretName: a\nexistingSecret: b\nimagePullSecrets:\n  - name: c\nsecret:\n  optional: true\nresources: [secrets]\n",
    "automountServiceAccountToken: false\ntoken-ttl: 24h\nmax_tokens: 100\nauthorization-mode: Node,RBAC\n",
    "--tls-private-key-file=/etc/a.key --client-key=/etc/ssl/key --token=$(TOKEN) KEYBOARD=us monkey=see",
    "--feature-gates=ServiceAccountTokenJTI=true,Other=false example.com/key=a kernel.keys.root_maxbytes=25000000",
    "image: example.com/secret:1.2\nother: a:1@sha256:abcdef\nssh://git@example.com/a.git",
    "description: Basic authentication needs a Bearer token. Give the secret: its name will do.",
    "kind: ExternalSecret\ndata:\n  a: b\n---\nkind: Role\nsubjects:\n  - kind: Secret\n    name: a\n",
    "-----BEGIN PUBLIC KEY-----\nAAAAKey=\n-----END PUBLIC KEY-----\nssh-ed25519 AAAAKey= me@host",
  ])("%j stays readable", (text) => expect(masked(text)).toBe(text));

  test("a private key is masked as PEM, escaped, cut short and in base64", () => {
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const body = pem.split("\n")[1];
    expect(masked(`a\n${pem}b`)).toBe(`a\n${pem.replace(body, "#")}b`);
    for (const text of [JSON.stringify(pem), pem.slice(0, -27), pem.replaceAll("PRIVATE", "OPENSSH PRIVATE")]) {
      expect(masked(text)).not.toContain(body);
    }
    expect(masked(`data: ${base64(pem)}`)).toBe("data: #");
    expect(masked(base64(`{"auths":{"ghcr.io":{"auth":"${X}"}}}`))).toBe("#");
  });

  test("a file that is named after a secret and has no syntax is the secret", () => {
    expect(masked(`${X}\n`, "/var/agent/token")).toBe("#");
    expect(masked("#!/bin/sh\nrenew\n", "/var/renew-token")).toBe("#!/bin/sh\nrenew\n");
  });

  test("a random credential is masked where it is repeated, and a word is not", () => {
    expect(masked("TOKEN=a1b2c3d4e5f6\nPASSWORD=admin\nrun a1b2c3d4e5f6 as admin")).toBe(
      "TOKEN=#\nPASSWORD=#\nrun # as admin",
    );
  });
});

const manifest = (password, replicas) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  a: ${password}\nreplicas: ${replicas}\n`;
const inline = (contents) => ({ patches: [{ cluster: { inlineManifests: [{ name: "a", contents }] } }] });

const EVERYWHERE = [
  {
    machine: {
      env: { API_TOKEN: X, GOGC: "plain-1" },
      install: { extraKernelArgs: [`siderolink.api=https://omni.example.com?jointoken=${X}`, "plain=2"] },
      kubelet: { extraArgs: { "some-password": X }, extraConfig: { deep: { clientSecret: X } } },
      nodeLabels: { "example.com/key": "plain-3" },
      files: [file("/var/token", X)],
      pods: [
        {
          spec: {
            tolerations: [{ key: "plain-4" }],
            containers: [{ args: ["--token", X, "plain-5"], env: [{ name: "PASSWORD", value: X }] }],
          },
        },
      ],
    },
    cluster: {
      extraManifests: [`https://example.com/plain-6?token=${X}`],
      extraManifestHeaders: { Authorization: `Bearer ${X}`, "PRIVATE-TOKEN": X, Accept: "plain-7" },
      inlineManifests: [{ name: "a", contents: manifest(X, "plain-8") }],
    },
  },
  document("ExtensionServiceConfig", {
    name: "tailscale",
    environment: [`TS_AUTHKEY=a b=${X}`, "TS_ROUTES=plain-9"],
    configFiles: [{ mountPath: "/a.yaml", content: `token: ${X}\n` }],
  }),
];

describe.each([
  ["v1alpha1", 11, false],
  ["documents", 14, true],
])("in a config in %s", (_, minor, translate) => {
  const { config, secrecy, view, listing } = preview(minor, { patches: EVERYWHERE, translate });
  const expectMasked = (text) => {
    expect(text).not.toContain(X);
    expect(new Set(text.match(/plain.\d/g)).size).toBe(9);
  };

  test("a preview and its view mask them, and show the rest", () => [view, listing].forEach(expectMasked));

  test("a refresh gives the same view, and the stored secrecy holds none", () => {
    const stored = secrecy.toStored(config);
    expect(stored).not.toContain(X);
    expect(viewOf(config, { secrecy: Secrecy.fromStored(stored), hashKey })).toBe(view);
  });

  test("rendered files have references", () => expectMasked(JSON.stringify(conceal(config))));

  test("a node's reply is scrubbed", () => expect(secrecy.including(config).scrub(`no ${X}`)).toBe("no [secret]"));
});

test("a manifest with references is still YAML", () => {
  const [{ cluster }] = conceal(inline(manifest(X, 1)).patches);
  expect(parseAllDocuments(cluster.inlineManifests[0].contents)[0].toJS().stringData).toEqual({
    a: "<secret:credential>",
  });
});

test("one value is masked by what stands beside it", () => {
  const secrecy = Secrecy.of().including(EVERYWHERE);
  const container = ["machine", "pods", 0, "spec", "containers", 0];
  expect(shownValue(X, "v1alpha1", [...container, "env", 0, "value"], secrecy)).toBe("[secret]");
  expect(shownValue(X, "v1alpha1", [...container, "args", 1], secrecy)).toBe("[secret]");
  expect(shownValue(X, "v1alpha1", ["cluster", "clusterName"], secrecy)).toBe(X);
});

test("a line diff shows the harmless lines beside a changed credential", () => {
  expect(changes(12, inline(manifest(X, 1)), inline(manifest("other", 2))).slice(-4)).toEqual([
    "    -   a: [secret]",
    "    - replicas: 1",
    "    +   a: [secret]",
    "    + replicas: 2",
  ]);
});

test("errors quote no credential, and keep their own words", () => {
  const options = optionsFor(14, {
    patches: [document("ContainerConfig", { name: "a", image: `example.com/A?token=${X}` })],
  });
  expect(problemsOf(() => render(options)).join()).toMatch(/"example.com\/A\?token=\[secret\]" is not/);
  const secrecy = Secrecy.of();
  expect(secrecy.scrub(`bad "a.token=${X}"`)).toBe('bad "a.token=[secret]"');
  expect(secrecy.scrub("machine.token: is missing")).toBe("machine.token: is missing");
});

describe("a stored view that has credentials in clear", () => {
  const [old, fresh] = [revealedViewOf(EVERYWHERE), viewOf(EVERYWHERE, { hashKey })];

  test("it does not differ from that view", () => {
    expect([diffViews(old, fresh), diffViews(fresh, old)]).toEqual([[], []]);
  });

  test("a real change shows, without them", () => {
    const edited = JSON.parse(JSON.stringify(EVERYWHERE.slice(0, 1)).replace("plain-8", "edited"));
    const text = formatChanges(diffViews(old, viewOf(edited, { hashKey })));
    expect(text).not.toContain(X);
    expect(text).toMatch(/^- ExtensionServiceConfig\/tailscale[^]*- replicas: plain-8\n +\+ replicas: edited$/);
  });
});

test("a user who asks to see secrets sees them", () => {
  const [before, after] = [X, "other"].map((TOKEN) => machine({ env: { TOKEN } }).patches);
  expect(formatChanges(diffRevealed(before, after))).toBe(`~ machine.env.TOKEN: "${X}" => "other"`);
});
