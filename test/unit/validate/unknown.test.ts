import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UNKNOWN } from "../../../provider/core/unknown";
import { validate } from "../../../provider/config/validate";
import { CASES, makeCase, pathsOf } from "./cases";

const isBranch = (value) => typeof value === "object" && value !== null;

function* placesIn(value, path = []) {
  if (path.length > 0) yield path;
  if (isBranch(value)) for (const key of Object.keys(value)) yield* placesIn(value[key], [...path, key]);
}

function hide(value, [key, ...rest]) {
  if (key === undefined) return UNKNOWN;
  if (!isBranch(value)) return value;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: hide(value[key], rest) });
}

/** What hiding these places makes `validate` report that it did not report before. */
function newProblems(config, places, options) {
  const found = (documents) => {
    const { errors, warnings } = validate(documents, { ...options, knownBreakage: true });
    return [...pathsOf(errors), ...pathsOf(warnings)];
  };
  const before = found(config);
  return found(places.reduce(hide, config)).filter((path) => !before.includes(path));
}

describe("a value that is not known yet", () => {
  test("causes no problem, wherever it stands", () => {
    const faults = CASES.flatMap(({ line, load, options }) => {
      const config = load();
      return [...placesIn(config)].flatMap((place) =>
        newProblems(config, [place], options).map((path) => `${line}: hiding ${place.join(".")} reports ${path}`),
      );
    });
    expect(faults).toEqual([]);
  });

  test("causes none together with others either", () => {
    const property = fc.property(fc.constantFrom(...CASES), fc.array(fc.nat(), { minLength: 2 }), (each, picks) => {
      const config = each.load();
      const places = [...placesIn(config)];
      const hidden = picks.map((pick) => places[pick % places.length]);
      expect(newProblems(config, hidden, each.options)).toEqual([]);
    });
    fc.assert(property, { numRuns: 1000 });
  });

  test("hides no problem that does not depend on it", () => {
    const { load, options } = makeCase(
      "",
      `[{machine: {nodeLabels: {a: "x y", b: c}, network: {interfaces: [{interface: a, addresses: [x, "::1"]}]}}},
        {kind: VLAN, name: a, vlanID: 5000, parent: b}]`,
    );
    const config = load();
    const causes = [
      ["machine.nodeLabels.a", "0.machine.nodeLabels.a."],
      ["machine.network.interfaces[0].addresses[0]", "0.machine.network.interfaces.0.addresses.0."],
      ["vlanID", "1.vlanID.", "1.kind."],
    ];
    for (const place of placesIn(config)) {
      const unaffected = causes.filter(([, ...needs]) => !needs.some((need) => need.startsWith(`${place.join(".")}.`)));
      expect(pathsOf(validate(hide(config, place), options).errors), place.join(".")).toEqual(
        unaffected.map(([path]) => path).sort(),
      );
    }
  });

  test("text with an unknown part is not checked, but is known to be there", () => {
    const { load, options } = makeCase("", `{kind: Hostname, auto: stable, hostname: ".${UNKNOWN}"}`);
    expect(validate(load(), options).errors.map((error) => error.message)).toEqual([
      "auto and hostname cannot both be set",
    ]);
  });
});
