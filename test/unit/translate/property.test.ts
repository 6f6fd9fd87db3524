import fc from "fast-check";
import { expect, test } from "vitest";
import { classicPatch } from "./classic-patch";
import { talosctlErrors } from "./judges";
import { CONTRACTS, lostIn, onClassic, rewritten, translated } from "./support";

const RUNS = Number(process.env.RUNS ?? 150);
const knownBreakage = false;

const accepted = fc
  .record({
    patches: fc.array(classicPatch, { minLength: 1, maxLength: 2 }),
    machineType: fc.constantFrom("controlplane", "controlplane", "worker"),
  })
  .filter(({ patches, machineType }) => onClassic(patches, { machineType, knownBreakage }) !== undefined);

/** A value that is left out with a warning is not lost in silence. */
const isAnnounced = ({ path }, warnings) =>
  warnings.some(
    (warning) => warning.includes("is left out") && path.startsWith(warning.split(": ")[1].replace(/\[\d+\]/g, "")),
  );

test("patches that 1.11 accepts render on every later contract, with no setting lost", () => {
  const property = fc.property(accepted, ({ patches, machineType }) => {
    const classic = onClassic(patches, { machineType, knownBreakage });
    for (const talosVersion of CONTRACTS) {
      const result = translated(patches, { talosVersion, machineType, knownBreakage });
      expect(
        lostIn(result, classic).filter((lost) => !isAnnounced(lost, result.warnings)),
        talosVersion,
      ).toEqual([]);
    }
  });
  fc.assert(property, { numRuns: RUNS });
});

test("talosctl accepts what they give on 1.12", async () => {
  const property = fc.asyncProperty(accepted, async ({ patches, machineType }) => {
    expect(await talosctlErrors(translated(patches, { talosVersion: "v1.12", machineType, knownBreakage }).text)).toBe(
      "",
    );
  });
  await fc.assert(property, { numRuns: Math.ceil(RUNS / 10) });
});

test("rewritten, they give the same config without translation, unless that would take a secret", () => {
  const property = fc.property(accepted, fc.constantFrom(...CONTRACTS), ({ patches, machineType }, talosVersion) => {
    const target = { talosVersion, machineType, knownBreakage };
    let plain;
    try {
      plain = rewritten(patches, { talosVersion, machineType });
    } catch (error) {
      expect(error.message).toContain("one of the cluster's secrets");
      return;
    }
    expect(translated(plain, { ...target, translate: false }).text).toBe(translated(patches, target).text);
  });
  fc.assert(property, { numRuns: Math.ceil(RUNS / 3) });
});
