import { describe, expect, test } from "vitest";
import {
  declaredManifests,
  foreseeManifests,
  gateExpressionMistake,
  missingManifests,
} from "../../../provider/clients/kubernetes";
import { proxyFor } from "../../../provider/clients/proxy";

describe("the manifests that a config declares", () => {
  const own = { id: "10-kube-proxy", objects: [] };
  const inline = (contents) => declaredManifests([{ cluster: { inlineManifests: [{ name: "app", contents }] } }]);

  test("a download that failed is missing, and its login and query are not shown", () => {
    const declared = declaredManifests([
      {
        cluster: {
          network: { cni: { urls: ["https://example.com/cni.yaml"] } },
          externalCloudProvider: { manifests: ["https://example.com/ccm.yaml"] },
          extraManifests: ["https://me:password@example.com/app.yaml?token=t"],
        },
      },
      { kind: "KubeExternalManifestConfig", name: "csi", url: "https://example.com/csi.yaml" },
    ]);
    const ids = ["05-https://example.com/cni.yaml", "30-https://example.com/ccm.yaml", "99-csi"];
    const downloaded = ids.map((id) => ({ id, objects: [] }));
    expect(missingManifests([own, ...downloaded], declared)).toEqual(["https://example.com/app.yaml"]);
    expect(missingManifests(downloaded, [])).toEqual(["Talos's own manifests"]);
  });

  test("a preview reads inline manifests as Kubernetes does, and drops those that the config dropped", () => {
    const text = `# a comment
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A, metadata: {name: a}}]}
---
{apiVersion: v1, kind: B, metadata: {name: b}, spec: [yes, 0644, 2024-01-01, 1:30]}
---
`;
    const [first, second, ...rest] = foreseeManifests([own, { id: "99-old", objects: [] }], inline(text));
    expect([first, rest]).toEqual([own, []]);
    expect(second.objects).toMatchObject([{ kind: "A" }, { spec: [true, 420, "2024-01-01", "1:30"] }]);
  });

  test.each([
    ["a: [\nsecret: x", /^the inline manifest "app", line \d: is not valid YAML$/],
    ["kind: Secret", /document 1 lacks apiVersion, kind or metadata.name$/],
  ])("%j is refused without being quoted", (text, message) => {
    expect(() => foreseeManifests([own], inline(text))).toThrow(message);
  });
});

test.each([
  ["status.health == 'HEALTH_OK'", /^fine$/],
  ["status.ready", /^fine$/],
  ["status.health = 'HEALTH_OK'", /not a valid CEL expression.*character 15/],
  ["status.health.beginsWith('H')", /not a valid CEL expression.*beginsWith/],
  ["", /not a valid CEL expression/],
  ["'HEALTH_OK'", /must be true or false/],
])("the gate expression %j is checked offline", (until, verdict) => {
  expect(gateExpressionMistake(until) ?? "fine").toMatch(verdict);
});

test.each([
  ["api.example.com", "", true],
  ["127.0.0.1", "", false],
  ["api.example.com", "*", false],
  ["api.example.com", "other.org, EXAMPLE.com", false],
  ["example.com", "example.com", false],
  ["example.com", ".example.com", true],
  ["api.example.com", "*.example.com", false],
  ["notexample.com", "example.com", true],
  ["api.example.com", "example.com:6443", false],
  ["api.example.com", "example.com:443", true],
  ["10.1.2.3", "10.0.0.0/8", false],
  ["10.1.2.3", "2.3,2001:db8::/32,192.0.2.0/24", true],
  ["2001:db8::1", "2001:db8::/32", false],
  ["2001:db8::1", "2001:DB8:0::1", false],
  ["2001:db8::1", "[2001:db8::1]:6443", false],
])("%s with NO_PROXY=%s is proxied: %s", (host, NO_PROXY, isProxied) => {
  const proxy = proxyFor({ host, port: 6443 }, { https_proxy: "proxy.example.com:3128", NO_PROXY });
  expect(proxy?.href).toBe(isProxied ? "http://proxy.example.com:3128/" : undefined);
});

test("a bad HTTPS_PROXY is named but not quoted", () => {
  const attempt = () => proxyFor({ host: "example.com", port: 443 }, { HTTPS_PROXY: "ftp://me:password@proxy" });
  expect(attempt).toThrow(/^HTTPS_PROXY: is not a proxy's URL(?!.*password)/);
});
