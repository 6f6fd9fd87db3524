// Writes the TypeScript types of Talos's documents from the model. Run `npm run generate` after changing the model.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import prettier from "prettier";
import { DESCRIPTIONS } from "./type-descriptions.mjs";

export const OUTPUT = fileURLToPath(new URL("../provider/config/model/documents.ts", import.meta.url));

const SCALARS = {
  bool: "boolean",
  fileMode: "number",
  portRange: "number | string",
  byteSize: "number | string",
  byteSizeOrPercent: "number | string",
  diskSize: "number | string",
  argument: "Text | readonly Text[]",
  any: "unknown",
};

const HINTS = {
  address: "An IP address.",
  addressPort: "An IP address and a port.",
  base64: "Base64.",
  byteSize: "A size, such as `10GiB`. A patch of this document that leaves it out erases it.",
  byteSizeOrPercent: "A size or a percentage, such as `10GiB` or `50%`.",
  cel: "A CEL expression. A patch of this document that leaves it out erases it.",
  duration: "A duration, such as `1m30s`.",
  fileMode: "A file mode, such as `0o644`.",
  prefix: "An IP address with a prefix length.",
  url: "A URL.",
};

const pascal = (key) => key.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

/** `machine.install` is `MachineInstallSection`, and `BondConfig.routes` is `BondRoutesSection`. */
const sectionName = ([first, ...rest]) => `${[first.replace(/Config$/, ""), ...rest].map(pascal).join("")}Section`;

function descriptionOf(path) {
  const isFieldOfKind = path.length === 2 && path[0].endsWith("Config");
  return DESCRIPTIONS[path.join(".")] ?? (isFieldOfKind ? DESCRIPTIONS[`*.${path[1]}`] : undefined);
}

function comment({ kind, since, secret, replace, keys }, path) {
  const notes = [
    descriptionOf(path),
    HINTS[kind],
    replace && "A patch replaces it whole.",
    keys && `Items are matched by ${keys.map((key) => `\`${key}\``).join(", else ")}.`,
    secret && "Secret.",
    since && `Since Talos v${since.major}.${since.minor}${since.patch ? `.${since.patch}` : ""}.`,
  ].filter(Boolean);
  return notes.length > 0 ? `/** ${notes.join(" ")} */\n` : "";
}

function enumeration({ values }) {
  const words = values.filter((value) => !/^\d+$/.test(value)).map((value) => JSON.stringify(value));
  return [...words, ...(words.length < values.length ? ["number", "`${number}`"] : [])].join(" | ");
}

export async function generateTypes(kinds) {
  const declarations = new Map();

  function declare(name, about, type, path, header = {}) {
    if (declarations.has(name)) throw new Error(`${path.join(".")} gives the name ${name} a second time`);
    declarations.set(name, "");
    const members = [...type.fields]
      .filter(([key]) => !(key in header))
      .map(([key, field]) => {
        const written = reference(field, [...path, key]);
        const member = field.kind === "struct" ? `${written} | null` : `Field<${written}>`;
        return `${comment(field, [...path, key])}readonly ${JSON.stringify(key)}?: ${member};`;
      });
    const body = [...Object.values(header), ...members].join("\n");
    declarations.set(name, `${about}export interface ${name} extends Section {\n${body}\n}`);
    return name;
  }

  function reference(type, path) {
    switch (type.kind) {
      case "struct":
        return type.fields.size === 0
          ? "Section"
          : declare(sectionName(path), `/** At \`${path.join(".")}\`. */\n`, type, path);
      case "list":
        return `List<${reference(type.item, path)}>`;
      case "map":
        if (type.item.kind === "any") return "FreeForm";
        return `Dictionary<${type.item.kind === "string" ? "Text" : reference(type.item, path)}>`;
      case "int":
        return type.max > 2n ** 53n ? "number | bigint" : "number";
      case "enum":
        return enumeration(type);
      default:
        return SCALARS[type.kind] ?? "string";
    }
  }

  const documents = [...kinds].map(([kind, type]) => {
    const about = comment(type, [kind]);
    if (kind === "v1alpha1") {
      const absent = { apiVersion: "readonly apiVersion?: undefined;", kind: "readonly kind?: undefined;" };
      return declare("V1Alpha1Config", about, type, [], absent);
    }
    const header = { apiVersion: 'readonly apiVersion: "v1alpha1";', kind: `readonly kind: "${kind}";` };
    return declare(
      kind,
      about,
      type,
      [kind],
      type.fields.has("name") ? { ...header, name: "readonly name: string;" } : header,
    );
  });
  const source = [
    "// Generated from the model by `npm run generate`. Do not edit.",
    'import type { Dictionary, Field, FreeForm, List, Section, Text } from "./shapes";\n',
    `/** A document of a machine config, or a patch of one, told by its \`kind\`. */`,
    `export type ConfigDocument = ${documents.join(" | ")};\n`,
    [...declarations.values()].join("\n\n"),
  ].join("\n");
  return prettier.format(source, { ...(await prettier.resolveConfig(OUTPUT)), filepath: OUTPUT });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { KINDS } = await import("../dist/provider/config/model/kinds.js");
  fs.writeFileSync(OUTPUT, await generateTypes(KINDS));
}
