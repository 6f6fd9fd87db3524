import fc from "fast-check";
import { chai } from "vitest";
import { toolsPath } from "../../scripts/tools/paths.mjs";

process.env.PATH = toolsPath;
// Assertions on a command's output should show that output when they fail.
chai.config.truncateThreshold = 4000;
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });
// The Go programs of the tests are short-lived, and spend less of their time on garbage this way.
process.env.GOGC ??= "400";
