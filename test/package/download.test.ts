import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { downloadRelease } from "../../scripts/tools/download.mjs";
import { mustRun, scratch } from "../support/run";

test("set-up installs a release only if it has its published checksum", async () => {
  const folder = scratch({ "tool/run": "the program" });
  await mustRun("tar", ["-czf", "tool.tar.gz", "tool"], { cwd: folder });
  const archive = fs.readFileSync(path.join(folder, "tool.tar.gz"));
  const hash = createHash("sha256").update(archive).digest("hex");
  const files = {
    "/tool.tar.gz": archive,
    "/bare": hash,
    "/list": `0  other\n${hash}  tool.tar.gz\n`,
    "/wrong": `${hash}  other\n0  tool.tar.gz\n`,
  };
  const server = http.createServer((request, response) => response.end(files[request.url]));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());

  const base = `http://127.0.0.1:${server.address().port}`;
  const install = (name) =>
    downloadRelease(
      { url: `${base}/tool.tar.gz`, checksums: `${base}/${name}`, member: "tool/run" },
      path.join(folder, name),
    );
  for (const name of ["bare", "list"]) {
    await install(name);
    expect(fs.readFileSync(path.join(folder, name), "utf8")).toBe("the program");
  }
  await expect(install("wrong")).rejects.toThrow(/does not have the checksum/);
  expect(fs.existsSync(path.join(folder, "wrong"))).toBe(false);
});
