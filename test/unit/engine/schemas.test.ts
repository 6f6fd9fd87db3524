import fs from "node:fs";
import { expect, test } from "vitest";
import { isAvailable, KINDS } from "../../../provider/config/model";
import { describeShared, sharedPath } from "../../support/shared";

/** Kinds and fields that the schemas misname, each with the name that Talos's decoder takes. */
const MISNAMED = [
  [/^(KubeSpanEndpoints|UnattendedInstall)\./, "$1Config."],
  [/^(RegistryTLSConfig\.clientIdentity)\.crt$/, "$1.cert"],
];

/** Lists that the schemas call objects. */
const MISTYPED = ["v1alpha1.machine.acceptedCAs", "v1alpha1.cluster.acceptedCAs"];

/** What the decoder takes although the schemas list it later than that, or never. */
const UNLISTED = [
  /^(EventSink|KmsgLog|SideroLink|NetworkRule|NetworkDefaultAction)Config\./,
  /^ImageVerificationConfig\./,
  /\.resources\.(requests|limits)$/,
  /^v1alpha1\.machine\.kubelet\.extraMounts\./,
  /^v1alpha1\..*\.(cidr|etcd\.subnet|allowSchedulingOnMasters)$/,
];

const JSON_TYPES = {
  bool: "boolean",
  int: "integer",
  struct: "object",
  map: "object",
  list: "array",
  string: "string",
};

/** Each path of the schema, such as `v1alpha1.machine.files.op`, with its schema. */
function schemaFields(schema) {
  const fields = new Map();
  const resolve = (node) => (node.$ref ? { ...schema.$defs[node.$ref.split("/").at(-1)], ...node } : node);
  function walk(reference, path) {
    const node = resolve(reference);
    for (const item of [node.items, ...Object.values(node.patternProperties ?? {})]) if (item) walk(item, path);
    for (const [key, child] of Object.entries(node.properties ?? {})) {
      fields.set(
        MISNAMED.reduce((name, rule) => name.replace(...rule), `${path}.${key}`),
        resolve(child),
      );
      walk(child, `${path}.${key}`);
    }
  }
  for (const root of schema.oneOf ?? [schema]) walk(root, resolve(root).properties.kind?.enum[0] ?? "v1alpha1");
  return fields;
}

function modelFields(os) {
  const fields = new Map();
  function walk(type, path) {
    if (type.item) walk(type.item, path);
    for (const [key, field] of type.fields ?? []) {
      if (!isAvailable(field, os)) continue;
      fields.set(`${path}.${key}`, field);
      walk(field, `${path}.${key}`);
    }
  }
  for (const [kind, type] of KINDS) if (isAvailable(type, os)) walk(type, kind);
  return fields;
}

describeShared("the model against Talos's published schemas", () => {
  const minors = fs.readdirSync(sharedPath("talos/schemas")).map((file) => Number(file.split(".")[1]));
  const read = (minor) => JSON.parse(fs.readFileSync(sharedPath(`talos/schemas/v1.${minor}.json`), "utf8"));
  const schemas = new Map(minors.map((minor) => [minor, schemaFields(read(minor))]));

  test.for(minors)("it has every field of 1.%i, with the same type", (minor) => {
    const model = modelFields({ major: 1, minor });
    const wrong = [...schemas.get(minor)].filter(([path, { type, enum: values }]) => {
      const field = model.get(path);
      if (!field) return true;
      if (field.kind === "enum") return values?.some((value) => !field.values.includes(value));
      return type && JSON_TYPES[field.kind] && JSON_TYPES[field.kind] !== type && !MISTYPED.includes(path);
    });
    expect(schemas.get(minor).size).toBeGreaterThan(200);
    expect(wrong.map(([path]) => path)).toEqual([]);
  });

  // A schema drops a deprecated field, and the decoder keeps it, so the earlier schemas count too.
  test.for(minors)("it gives 1.%i no field that came later", (minor) => {
    const isListed = (path) => minors.some((earlier) => earlier <= minor && schemas.get(earlier).has(path));
    const paths = [...modelFields({ major: 1, minor }).keys()];
    expect(paths.filter((path) => !isListed(path) && !UNLISTED.some((pattern) => pattern.test(path)))).toEqual([]);
  });
});
