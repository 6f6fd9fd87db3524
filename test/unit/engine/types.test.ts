import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { KINDS } from "../../../provider/config/model";
import { generateTypes, OUTPUT } from "../../../scripts/generate-types.mjs";
import { scratch } from "../../support/run";

test("the generated types are those of the model: else run `npm run generate`", async () => {
  expect(fs.readFileSync(OUTPUT, "utf8") === (await generateTypes(KINDS))).toBe(true);
});

test("object patches are typed by kind, and a misspelling does not compile", () => {
  const header = 'apiVersion: "v1alpha1", kind';
  const sound = [
    '{ machine: { sysctls: { a: 1 }, install: { $patch: "delete" }, certSANs: [{ $patch: "replace" }, "a"] } }',
    '{ machine: { nodeLabels: { a: { $patch: "delete" } }, kubelet: { extraConfig: { any: [{ thing: 1 }] } } } }',
    '{ machine: { network: { interfaces: [{ interface: "eth0", $patch: "delete" }] } } }',
    `[{ debug: true }, { ${header}: "HostnameConfig", auto: "off", hostname: "a" }]`,
    '{ name: "x", format: "json6902", patch: [{ op: "remove", path: "/a" }] }',
    '"machine: {}"',
  ];
  const unsound = {
    "{ machine: { certSans: [] } }": "certSANs",
    '{ machine: { install: { wipe: "please" } } }': "machine.install.wipe",
    [`{ ${header}: "HostnameConfig", hostnme: "a" }`]: "hostnme",
    [`{ ${header}: "HostnameConfig", params: {} }`]: "params",
    [`{ ${header}: "HostnameConfg" }`]: "HostnameConfg",
    [`{ ${header}: "LinkConfig", mtu: 1500 }`]: "name",
    '[{ op: "add", path: "/a" }]': "value",
  };
  const input = path.resolve("provider/config/patch/input").replaceAll("\\", "/");
  const lines = [...sound, ...Object.keys(unsound)].map((patch, index) => `const p${index}: ConfigPatch = ${patch};`);
  const file = path.join(
    scratch({ "a.ts": [...lines, `import type { ConfigPatch } from "${input}";`].join("\n") }),
    "a.ts",
  );

  const program = ts.createProgram([file], { strict: true, noEmit: true, types: [], lib: ["lib.es2023.d.ts"] });
  const errors = program.getSemanticDiagnostics(program.getSourceFile(file)).map(({ file, start, messageText }) => ({
    line: file.getLineAndCharacterOfPosition(start).line,
    message: ts.flattenDiagnosticMessageText(messageText, " "),
  }));
  expect(errors).toEqual(
    Object.values(unsound).map((word, index) => ({
      line: sound.length + index,
      message: expect.stringContaining(word),
    })),
  );
});
