import { isAvailable, KINDS } from "../../../provider/config/model";
import { TALOSCTL } from "../../support/talosctl";
import { randomFrom } from "./random";
import { FREE_KEYS, FREE_SCALARS, KEYS, soundScalar, SPOILT } from "./values";

const OS = TALOSCTL.osVersion;
const OTHER_KINDS = [...KINDS]
  .filter(([kind, type]) => kind !== "v1alpha1" && isAvailable(type, OS))
  .map(([kind]) => kind);

/** Fields that most documents need to pass validation, besides those that Talos always writes. */
const USUAL = new Set(
  [
    "provisioning diskSelector match minSize discovery volumeSelector selector links bondMode vlanID parent privateKey",
    "publicKey endpoints interface device static passphrase configFiles hostname username password allowedIPs",
  ].flatMap((line) => line.split(" ")),
);

// A tree is a Map, an array, or a string of YAML source.

function fieldsOf(type) {
  return [...type.fields].filter(([key, field]) => isAvailable(field, OS) && key !== "apiVersion" && key !== "kind");
}

function freeForm(random, depth) {
  if (depth > 2 || random.chance(0.55)) return random.pick(FREE_SCALARS);
  if (random.chance(0.4)) return random.some(0, 2, () => freeForm(random, depth + 1));
  return new Map(random.some(0, 2, () => [random.pick(FREE_KEYS), freeForm(random, depth + 1)]));
}

/** `whole` asks for a value that stands alone, where a patch of a generated section may be sparse. */
function sound(random, type, place, whole) {
  switch (type.kind) {
    case "struct": {
      const fields = fieldsOf(type);
      const chosen = new Set(random.some(1, 2, () => random.pick(fields)?.[0]));
      const needed = (key, field) => whole && (field.always || USUAL.has(key)) && random.chance(0.97);
      const wanted = fields.filter(([key, field]) => chosen.has(key) || needed(key, field));
      return new Map(wanted.map(([key, field]) => [key, sound(random, field, `${place}.${key}`, whole)]));
    }
    case "list":
      return random.some(1, random.chance(0.3) ? 2 : 1, () => sound(random, type.item, place, true));
    case "map": {
      const key = () => {
        if (type.item.kind === "any") return random.pick(FREE_KEYS);
        return type.item.kind === "struct" ? soundScalar(random, { kind: "string" }, `${place}.*`) : random.pick(KEYS);
      };
      return new Map(random.some(1, 2, () => [key(), sound(random, type.item, place, true)]));
    }
    case "any":
      return freeForm(random, 0);
    default:
      return soundScalar(random, type, place);
  }
}

function soundDocument(random, kind, whole = true) {
  const type = KINDS.get(kind);
  if (kind === "v1alpha1") {
    const key = random.chance(0.02)
      ? random.pick(["debug", "persist"])
      : random.pick(["machine", "machine", "cluster"]);
    if (random.chance(0.2)) {
      const network = sound(
        random,
        type.fields.get("machine").fields.get("network").fields.get("interfaces"),
        "network",
      );
      return new Map([["machine", new Map([["network", new Map([["interfaces", network]])]])]]);
    }
    return new Map([[key, sound(random, type.fields.get(key), `${kind}.${key}`, false)]]);
  }
  const header = new Map(Object.entries({ apiVersion: "v1alpha1", kind }));
  if (type.fields.has("name")) header.set("name", soundScalar(random, { kind: "string" }, `${kind}.name`));
  return new Map(
    [...sound(random, type, kind, whole), ...header].toSorted(([a], [b]) => header.has(b) - header.has(a)),
  );
}

const childrenOf = (tree) => (typeof tree === "string" ? [] : [...tree.entries()]);
const put = (tree, key, value) => (tree instanceof Map ? tree.set(key, value) : (tree[key] = value));

/** Every `{ parent, key, value, path }` below the root, the header aside. */
function slots(tree, path = []) {
  return childrenOf(tree)
    .filter(([key]) => path.length > 0 || !["apiVersion", "kind"].includes(key))
    .flatMap(([key, value]) => [{ parent: tree, key, value, path: [...path, key] }, ...slots(value, [...path, key])]);
}

function spoil(random, document) {
  const { parent, key, value } = random.pick(slots(document)) ?? {};
  if (!parent) return;
  if (parent instanceof Map && random.chance(0.15)) {
    parent.delete(key);
    if (random.chance(0.5)) parent.set(random.pick([`${key}s`, key.toUpperCase()]), value);
  } else put(parent, key, random.pick(SPOILT));
}

/** A second patch of the same fields, with other values, which is where the merge rules show. */
function varied(random, tree, type, place) {
  if (!type || type.kind === "any" || typeof tree === "string") {
    if (/\.(apiVersion|kind|name|interface|vlanId|mountPath)$/.test(place) || !type || random.chance(0.3)) return tree;
    return random.chance(0.25)
      ? random.pick(["null", '""', "0", "false", "[]", "{}"])
      : sound(random, type, place, false);
  }
  if (Array.isArray(tree)) return random.chance(0.1) ? [] : tree.map((item) => varied(random, item, type.item, place));
  const kept = [...tree].filter(
    ([key]) => ["apiVersion", "kind", "name"].includes(key) || tree.size < 2 || random.chance(0.75),
  );
  const child = (key) => (type.kind === "struct" ? type.fields.get(key) : type.item);
  return new Map(kept.map(([key, value]) => [key, varied(random, value, child(key), `${place}.${key}`)]));
}

const DELETE = () => new Map([["$patch", "delete"]]);

function deletion(random, document) {
  const header = [...document].filter(([key]) => ["apiVersion", "kind", "name"].includes(key));
  const slot = random.pick(slots(document).filter(({ path }) => path[0] !== "name"));
  if (header.length > 0 && (!slot || random.chance(0.3))) return new Map([...header, ...DELETE()]);
  if (!slot) return document;
  const selector = typeof slot.key === "number" && slot.value instanceof Map ? [...slot.value].slice(0, 1) : [];
  const wrap = (inner, key) => (typeof key === "number" ? [inner] : new Map([[key, inner]]));
  return new Map([...header, ...slot.path.reduceRight(wrap, new Map([...selector, ...DELETE()]))]);
}

function operations(random, document) {
  const pointer = (path) => {
    const step = (key) =>
      typeof key === "number" ? random.pick(["0", "0", "-", "-1", "1", "00"]) : key.replaceAll("/", "~1");
    return JSON.stringify(`/${path.map(step).join("/")}`);
  };
  const places = slots(document);
  return random.some(1, 2, () => {
    const { path, value } = random.pick(places) ?? { path: ["debug"], value: "true" };
    const op = random.pick(["add", "add", "add", "replace", "replace", "remove", "test", "copy", "move"]);
    const last =
      op === "copy" || op === "move" ? ["from", pointer(random.pick(places)?.path ?? path)] : ["value", value];
    return new Map([["op", op], ["path", pointer(path)], last]);
  });
}

function write(tree, margin = "") {
  if (typeof tree === "string") return ` ${tree}`;
  if (childrenOf(tree).length === 0) return Array.isArray(tree) ? " []" : " {}";
  const line = ([key, value]) => `\n${margin}${Array.isArray(tree) ? "-" : `${key}:`}${write(value, `${margin}  `)}`;
  return childrenOf(tree).map(line).join("");
}

/**
 * The case with this number. It holds none of our intended differences from talosctl: no empty patch, no repeated
 * document, no deletion of a missing one, no `$patch: replace`, and RFC 6902 only where the config has one document.
 */
export function makeCase(seed, index) {
  const random = randomFrom(`${seed}/${index}`);
  // Going round the kinds covers each of them even in a short run.
  const kind = index % 2 === 0 ? "v1alpha1" : OTHER_KINDS[((index - 1) / 2) % OTHER_KINDS.length];
  const contract = random.pick(["v1.11", "v1.12"]);
  const first = soundDocument(random, kind);
  const patches = [[first]];

  const second = random.pick(["", "", "", "vary", "vary", "fresh", "delete", "operations", "beside"]);
  if (second === "vary") patches.push([varied(random, first, KINDS.get(kind), kind)]);
  if (second === "fresh") patches.push([soundDocument(random, kind, false)]);
  if (second === "delete")
    patches.splice(kind === "v1alpha1" && random.chance(0.4) ? 0 : 1, 1, [deletion(random, first)]);
  if (second === "operations" && kind === "v1alpha1" && contract === "v1.11") {
    patches.splice(random.between(0, 1), 1, [operations(random, structuredClone(first))]);
  }
  if (second === "beside") {
    const other = random.pick(["v1alpha1", random.pick(OTHER_KINDS)]);
    if (other !== kind) patches[0].push(soundDocument(random, other));
  }
  const victim = random.pick(patches).at(-1);
  // A spoilt name before a deletion would make it the deletion of a missing document.
  const spoilt = random.chance(0.45) && second !== "delete" && victim.size > 0;
  if (spoilt) spoil(random, victim);

  return {
    index,
    kind,
    contract,
    spoilt,
    machineType: random.pick(["controlplane", "controlplane", "worker"]),
    mode: random.pick(["metal", "metal", "metal", "cloud", "container"]),
    strict: random.chance(0.2),
    patches: patches.map((documents) => {
      const filled = documents.map((document) =>
        childrenOf(document).length > 0 ? document : new Map([["debug", "null"]]),
      );
      return `${filled.map((document) => write(document).trim()).join("\n---\n")}\n`;
    }),
  };
}
