import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { ImageFactory, provideSchematic } from "../../../provider/clients/image-factory";
import { planSchematic } from "../../../provider/inventory";
import { startFactory } from "../../support/image-factory";

function provide(imageFactory, options, osVersions = ["v1.12.6"]) {
  const schematic = planSchematic(options, osVersions[0], imageFactory);
  return provideSchematic({ ...schematic, osVersions }, { retryDelaysMs: [0, 0, 0] });
}

test("a self-hosted factory is given the empty schematic", async () => {
  const { imageFactory, posted } = await startFactory();
  await provide(imageFactory, {});
  expect(posted).toEqual([{ url: "/schematics", body: "customization: {}\n" }]);
});

test("a busy factory is asked again, and one that refuses is not", async () => {
  const { imageFactory, posted, failures } = await startFactory();
  const options = { kernelArguments: ["token=hush"] };
  failures.push(503, "cut", 429);
  await provide(imageFactory, options);
  expect(posted).toHaveLength(1);

  failures.push(503, 503, 503, 502, 400);
  await expect(provide(imageFactory, options)).rejects.toThrow(/answered HTTP 502 \(tried 4 times\)$/);
  await expect(provide(imageFactory, options)).rejects.toThrow(/^(?!.*hush).*HTTP 400: it does not accept/s);
  failures.push(200);
  await expect(provide(imageFactory, options)).rejects.toThrow("is not an Image Factory's");
});

test("a misspelt extension or overlay is refused before anything is registered", async () => {
  const { imageFactory, posted } = await startFactory();
  const options = { extensions: ["iscsi-tool", "i915-ucode", "zfs"], overlay: { image: "i", name: "rpi-generic" } };
  const { problems } = await provide(imageFactory, options).catch((error) => error);
  expect(problems.map(String)).toEqual([
    expect.stringMatching(/"siderolabs\/iscsi-tool" for Talos v1.12.6. Fix: did you mean "siderolabs\/iscsi-tools"/),
    expect.stringMatching(/"siderolabs\/zfs" .*getExtensions/),
    expect.stringMatching(/no overlay "rpi-generic" .*did you mean "rpi_generic"/),
  ]);
  expect(posted).toEqual([]);
});

test("each release is checked, also for a schematic that is given by its id", async () => {
  const { imageFactory, posted } = await startFactory();
  const options = { extensions: ["gvisor"] };
  const schematicId = planSchematic(options, "v1.12.6").id;
  await expect(provide(imageFactory, { schematicId })).rejects.toThrow(`has no schematic ${schematicId}`);
  await provide(imageFactory, options);
  await provide(imageFactory, { schematicId });
  expect(posted).toHaveLength(1);
  await expect(provide(imageFactory, { schematicId }, ["v1.13.9", "v1.14.0"])).rejects.toThrow("for Talos v1.14.0");
  await expect(provide(imageFactory, options, ["1.11.99"])).rejects.toThrow("does not have Talos v1.11.99");
});

test.each([
  ["alice:hush%40@", `Basic ${btoa("alice:hush@")}`],
  [":hush@", "Bearer hush"],
])("the login %s is sent, never shown, and needs its owner in the schematic", async (login, header) => {
  const { imageFactory } = await startFactory({ users: { [header]: "alice" } });
  const loggedIn = imageFactory.replace("//", `//${login}`);
  await expect(provide(imageFactory, {})).rejects.toThrow("it needs a login");
  await expect(provide(loggedIn, {})).rejects.toThrow(/^(?!.*hush).*set owner: "alice"/);
  await expect(provide(loggedIn, { owner: "bob" })).rejects.toThrow("owner is not the user");
  await expect(provide(loggedIn, { owner: "alice" })).resolves.toBeUndefined();
});

test("a factory is dialled through HTTPS_PROXY", async () => {
  const tunnels = [];
  const proxy = http.createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (proxy.close(), vi.unstubAllEnvs()));
  vi.stubEnv("HTTPS_PROXY", `http://127.0.0.1:${proxy.address().port}`);
  vi.stubEnv("NO_PROXY", "example.com");
  await expect(new ImageFactory("https://factory.invalid", { retryDelaysMs: [] }).versions()).rejects.toThrow("502");
  expect(tunnels).toEqual(["factory.invalid:443"]);
});
