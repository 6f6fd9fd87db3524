import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { compile, MANUAL, readPage } from "./support";

const EXAMPLES = fs
  .readdirSync("examples")
  .map((name) => path.join("examples", name, "README.md"))
  .filter((page) => fs.existsSync(page));

/** As GitHub names them. */
function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of readPage(page).prose.matchAll(/^#+ (.*)$/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

function linksOf(page) {
  const prose = readPage(page).prose.replace(/`[^`\n]*`/g, "");
  const targets = [...prose.matchAll(/\]\(([^)\s]+)/g)]
    .map(([, target]) => target)
    .filter((target) => !/^[a-z]+:/.test(target));
  return targets.map((target) => {
    const [file, anchor] = target.split("#");
    return { page, target, anchor, file: file ? path.join(path.dirname(page), file) : page };
  });
}

test("each TypeScript sample compiles on its own", () => {
  const samples = MANUAL.flatMap((page) =>
    readPage(page)
      .blocks.filter(({ language }) => ["ts", "typescript"].includes(language))
      .map((block) => ({ page, ...block })),
  );
  const errors = compile(samples.map(({ code }) => code)).flatMap((errors, index) =>
    errors.map(({ line, message }) => `${samples[index].page}:${samples[index].line + line}: ${message}`),
  );
  expect(samples.length).toBeGreaterThan(0);
  expect(errors).toEqual([]);
});

test("each relative link leads to a file, and to a heading that is in it", () => {
  const links = [...MANUAL, ...EXAMPLES].flatMap(linksOf);
  const broken = links.filter(({ file, anchor }) => !fs.existsSync(file) || (anchor && !anchorsOf(file).has(anchor)));
  expect(links.length).toBeGreaterThan(0);
  expect(broken.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
});
