import { describe, expect, test } from "vitest";
import {
  checkKubernetesUpgrade,
  checkKubernetesVersion,
  checkOsUpgrade,
  kubernetesVersionOfImage,
} from "../../../provider/config/compatibility";
import { tryParseVersion as v } from "../../../provider/core/version";

describe("Kubernetes on an OS release", () => {
  test.each([
    ["v1.2", 23, 25],
    ["v1.5.3", 26, 28],
    ["v1.6", 24, 29],
    ["v1.12.6", 30, 35],
    ["v1.14.0-rc.1", 32, 37],
  ])("Talos %s runs 1.%i to 1.%i", (os, oldest, newest) => {
    const check = (minor) => checkKubernetesVersion(v(`1.${minor}.2`), v(os))?.message;
    expect([check(oldest), check(newest)]).toEqual([undefined, undefined]);
    expect(check(oldest - 1)).toContain("too old");
    expect(check(newest + 1)).toMatch(new RegExp(`too new .* 1.${oldest} to 1.${newest}$`));
  });

  test.each(["v1.1", "v1.15"])("%s has no known range, so nothing is refused", (os) => {
    expect(checkKubernetesVersion(v("1.99.0"), v(os))).toBeUndefined();
  });

  test.each([
    ["registry.example:5000/kubelet:v1.34.1", 34],
    ["kubelet:v1.34.1-fat", 34],
    [`kubelet:v1.33.0@sha256:${"0".repeat(64)}`, 33],
    ["kubelet:v1.32", 32],
    ["kubelet:1.34.1", undefined],
    ["kubelet:v1.34-fat", undefined],
    ["kubelet:latest", undefined],
  ])("the image %s holds minor release %s", (image, minor) => {
    expect(kubernetesVersionOfImage(image)?.minor).toBe(minor);
  });
});

describe("moving between releases", () => {
  test.each([
    ["v1.12.6", "v1.12.0"],
    ["v1.12.6", "v1.14.0"],
    ["v1.5.0", "v1.8.4"],
    ["v1.14.0", "v1.13.9"],
    ["v1.14.0", "v1.15.0"],
  ])("Talos goes from %s to %s", (from, to) => expect(checkOsUpgrade(v(from), v(to))).toBeUndefined());

  test.each([
    ["v1.11.5", "v1.14.0", "to v1.12 first"],
    ["v1.7.0", "v1.9.0", "to v1.8 first"],
    ["v1.14.0", "v1.12.6", "to v1.13 first"],
    ["v1.3.0", "v1.2.0", "keep the machine's release"],
    ["v1.14.0", "v1.16.0", "to v1.15 first"],
  ])("Talos does not go from %s to %s", (from, to, fix) => expect(checkOsUpgrade(v(from), v(to)).fix).toContain(fix));

  test("Kubernetes moves up by one minor release, and freely within one", () => {
    const check = (to) => checkKubernetesUpgrade(v("1.33.4"), v(to));
    expect([check("1.33.0"), check("1.34.9")]).toEqual([undefined, undefined]);
    expect(check("1.35.0").fix).toBe("upgrade to 1.34 first");
    expect(check("1.32.9").message).toContain("cannot be downgraded");
  });
});
