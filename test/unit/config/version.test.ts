import { expect, test } from "vitest";
import { formatVersion, parseVersion } from "../../../provider/core/version";

test.each([
  ["1.12", "v1.12"],
  ["v1.10.0", "v1.10.0"],
  ["v1.12.0-beta.1", "v1.12.0-beta.1"],
])("%s is the version %s", (text, version) => {
  expect(formatVersion(parseVersion(text, "osVersion"))).toBe(version);
});

test.each(["v1", "v1.12-beta", "latest", "", 1.1])("%j is no version, and the error names the option", (text) => {
  expect(() => parseVersion(text, "osVersion")).toThrow(/^osVersion: .* is not a version/);
});
