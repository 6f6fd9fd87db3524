import { describe, expect, test } from "vitest";
import { render } from "../../../provider/config/render";
import { validate } from "../../../provider/config/validate";
import { UNKNOWN } from "../../../provider/core/unknown";
import { FAMILIES, REPORTED, verdictOf } from "./support";

const mentioning = (problems, mentions) =>
  problems.filter((text) => text.toLowerCase().includes(mentions.toLowerCase()));

function check({ verdict, mentions, options }) {
  const { errors, warnings } = verdictOf(options);
  if (verdict === "refuse")
    return expect(mentioning(errors, mentions), [...errors, ...warnings].join()).not.toEqual([]);
  expect(errors).toEqual([]);
  if (verdict === "warn") expect(mentioning(warnings, mentions), warnings.join()).not.toEqual([]);
  else expect(mentioning(warnings, mentions)).toEqual([]);
}

describe("inputs from public reports", () => test.for(REPORTED)("$name", check));

describe("each family in its other forms and versions", () => {
  test.for(FAMILIES.map((row) => [row.name, row]))("%s", ([, row]) => check(row));
});

const isBranch = (value) => typeof value === "object" && value !== null;

function* placesIn(value, path = []) {
  if (path.length > 0) yield path;
  if (isBranch(value)) for (const key of Object.keys(value)) yield* placesIn(value[key], [...path, key]);
}

function replace(value, [key, ...rest], stand) {
  if (key === undefined) return stand;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replace(value[key], rest, stand) });
}

describe("a near miss", () => {
  const sound = [...REPORTED, ...FAMILIES].filter(({ verdict }) => verdict === "accept");

  test("stays one when any of its values is not known yet", () => {
    const faults = sound.flatMap(({ name, options }) => {
      const { config, target } = render(options);
      const found = (documents) => {
        const { errors, warnings } = validate(documents, { ...target, mode: options.mode });
        return [...errors, ...warnings].map(({ document, path }) => `${document?.split("/")[0]} ${path}`);
      };
      const before = found(config);
      return [...placesIn(config)].flatMap((place) =>
        found(replace(config, place, UNKNOWN))
          .filter((problem) => !before.includes(problem))
          .map((problem) => `${name}: hiding ${place.join(".")} reports ${problem}`),
      );
    });
    expect(faults).toEqual([]);
  });
});

test("no message quotes an argument's value, embedded text, an image or a URL", () => {
  const secret = "hunter2hunter2";
  const patch = {
    machine: {
      install: { image: `user:${secret}@registry.example.com/installer:v1` },
      kubelet: { extraArgs: { "max-pods": secret, nope: secret }, extraConfig: { maxPods: secret } },
      registries: { mirrors: { "ghcr.io": { endpoints: [`user:${secret}@mirror.example.com`], skipFallback: true } } },
      files: [{ op: "create", path: "/etc/cri/conf.d/20-customization.part", content: `password = ${secret}` }],
    },
    cluster: { inlineManifests: [{ name: "a", contents: `a: b\n  token: ${secret}` }] },
  };
  const { config, target } = render({
    ...REPORTED[0].options,
    machineType: "controlplane",
    patches: [patch],
    validate: false,
  });
  const { errors } = validate(config, target);
  expect(errors).toHaveLength(7);
  expect(errors.join()).not.toContain(secret);
});

test("strict mode leaves these warnings alone, and the simulator's check of a config gives none", () => {
  const { options } = REPORTED.find(({ name }) => name === "worker-role-label");
  const { config, target, warnings } = render({ ...options, strict: true });
  expect(warnings).toHaveLength(1);
  expect(validate(config, { ...target, knownBreakage: false })).toEqual({ errors: [], warnings: [] });
});
