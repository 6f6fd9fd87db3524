// `npm run test:differential` runs this long. SEED, FIRST and CASES choose the cases: FIRST=123 CASES=1 repeats one.
import { expect, test } from "vitest";
import { makeCase } from "./cases";
import { compare } from "./compare";

const SEED = process.env.SEED ?? "1";
const FIRST = Number(process.env.FIRST ?? 0);
const CASES = Number(process.env.CASES ?? (import.meta.env.MODE === "long" ? 5000 : 120));

function describeCase({ index, contract, machineType, mode, strict, patches }, { outcome, stage, detail }) {
  const setting = [contract, machineType, mode, strict ? "strict" : ""].join(" ");
  return `## ${outcome} at ${stage}: SEED=${SEED} FIRST=${index} CASES=1 (${setting})\n${patches.join("# then\n")}> ${detail.slice(0, 600)}`;
}

test("patches built from the model get talosctl's verdict and result", { timeout: 0 }, async () => {
  const counts = { accepted: 0, refused: 0, lenient: 0, strict: 0, different: 0 };
  let next = FIRST;
  async function work() {
    while (next < FIRST + CASES) {
      const testCase = makeCase(SEED, next++);
      const result = await compare(testCase);
      counts[result.outcome]++;
      if (result.detail !== undefined) console.log(describeCase(testCase, result));
    }
  }
  await Promise.all(Array.from({ length: 4 }, work));
  console.log(`${CASES} cases of seed ${SEED}: ${JSON.stringify(counts)}`);

  expect(counts.lenient).toBe(0);
  expect(counts.strict + counts.different).toBeLessThanOrEqual(CASES * 0.01);
  // A generator whose cases all go one way would test little.
  if (CASES >= 100) expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(CASES * 0.25);
});
