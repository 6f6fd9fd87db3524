import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { downloadRelease, Unavailable } from "../../scripts/tools/download.mjs";
import { mustRun, scratch } from "../support/run";

test("set-up installs a whole release, and only if it has its published checksum", async () => {
  const folder = scratch({ "tool/run": "the program", "tool/host": "its host" });
  await mustRun("tar", ["-czf", "tool.tar.gz", "tool"], { cwd: folder });
  const archive = fs.readFileSync(path.join(folder, "tool.tar.gz"));
  const hash = createHash("sha256").update(archive).digest("hex");
  const files = {
    "/tool.tar.gz": archive,
    "/bare": hash,
    "/list": `0  other\n${hash}  tool.tar.gz\n`,
    "/wrong": `${hash}  other\n0  tool.tar.gz\n`,
  };
  const server = http.createServer((request, response) =>
    response.writeHead(request.url in files ? 200 : 404).end(files[request.url]),
  );
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());

  const base = `http://127.0.0.1:${server.address().port}`;
  const install = (name, members) =>
    downloadRelease(
      { url: `${base}/tool.tar.gz`, checksums: `${base}/${name}`, members },
      path.join(folder, name, "run"),
    );
  await install("bare", ["tool/run"]);
  expect(fs.readdirSync(path.join(folder, "bare"))).toEqual(["run"]);
  await install("list", ["tool"]);
  expect(fs.readFileSync(path.join(folder, "list/run"), "utf8")).toBe("the program");
  expect(fs.readFileSync(path.join(folder, "list/host"), "utf8")).toBe("its host");

  const refusal = await install("wrong", ["tool"]).catch((error) => error);
  expect(refusal.message).toMatch(/does not have the checksum/);
  expect(refusal).not.toBeInstanceOf(Unavailable);
  expect(fs.existsSync(path.join(folder, "wrong"))).toBe(false);
  await expect(install("missing", ["tool"])).rejects.toBeInstanceOf(Unavailable);
});
