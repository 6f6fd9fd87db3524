// Writes the TypeScript types of proto/. Run `npm run generate` after changing a file there.
// proto-loader-gen-types writes a file for each message, with a type for sending and one for receiving. Only the
// latter are kept, in one file.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import prettier from "prettier";

export const OUTPUT = fileURLToPath(new URL("../provider/clients/talos/messages.ts", import.meta.url));
const PROTO = fileURLToPath(new URL("../proto", import.meta.url));
const GENERATOR = createRequire(import.meta.url).resolve("@grpc/proto-loader/build/bin/proto-loader-gen-types.js");

/** The generator's `Any` also has a form that only JSON gives. */
const ANY = "export interface GoogleProtobufAny { type_url: string; value: Buffer }";
const UNUSED_OF_GOOGLE = /^google\/protobuf\/(?!(Duration|Empty|ListValue|NullValue|Struct|Timestamp|Value)\.ts)/;

/** `_machine_Event__Output` becomes `MachineEvent`. */
const rename = (text) =>
  text.replace(/\b(_\w+)__Output\b/g, (_, name) => name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()));

function declarations(file, text) {
  const parts = file.replace(/\.ts$/, "").split("/");
  const qualify = (name) => (name.startsWith("_") ? name : `_${parts.join("_")}`);
  const enums = [...text.matchAll(/^export const (\w+) = \{(.*?)^\} as const/gms)].map(
    ([, name, body]) => `export type ${qualify(name)}__Output = ${body.match(/'\w+'/g).join(" | ")};`,
  );
  const messages = [...text.matchAll(/^export interface (\w+)__Output \{(.*?)^\}/gms)].map(([, name, body]) => {
    const fields = body.replace(/^\s*(\/\*\*|\*).*\n/gm, "").trim();
    return fields
      ? `export interface ${qualify(name)}__Output { ${fields} }`
      : `export type ${qualify(name)}__Output = Record<never, never>;`;
  });
  const methods = [...text.matchAll(/^ {2}(\w+): MethodDefinition<\w+, \w+, (\w+), (\w+)>/gm)].map(
    ([, name, request, reply]) => `"${parts.join(".")}/${name}": [${request}, ${reply}];`,
  );
  return { types: [...enums, ...messages], methods };
}

export async function generateWire() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "talos-fleet-wire-"));
  try {
    const options = ["--longs=String", "--enums=String", "--defaults", "--grpcLib=@grpc/grpc-js", "--outDir", folder];
    execFileSync(process.execPath, [GENERATOR, ...options, "-I", PROTO, "--", ...fs.readdirSync(PROTO)]);
    const all = fs
      .readdirSync(folder, { recursive: true })
      .map((file) => file.replaceAll(path.sep, "/"))
      .filter((file) => /\/.*\.ts$/.test(file) && !UNUSED_OF_GOOGLE.test(file))
      .sort()
      .map((file) => declarations(file, fs.readFileSync(path.join(folder, file), "utf8")));
    const text = [
      "// Generated from proto/ by `npm run generate`. Do not edit.",
      "// Each message as it reads after decoding: 64-bit numbers are text, and an absent message is null.\n",
      `/** Each method's request and reply. */\nexport interface Methods {\n${all.flatMap(({ methods }) => methods).join("\n")}\n}`,
      ANY,
      ...all.flatMap(({ types }) => types),
    ];
    return prettier.format(rename(text.join("\n")), { ...(await prettier.resolveConfig(OUTPUT)), filepath: OUTPUT });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fs.writeFileSync(OUTPUT, await generateWire());
