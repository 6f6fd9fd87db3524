// The 500 histories are in two files, so that both of the test runner's workers can take some.
import { test } from "vitest";
import { runHistory, seedsOf } from "./history";

test.each(seedsOf(1, 250))("history %i breaks no safety rule, and converges", (seed) => runHistory(seed));
