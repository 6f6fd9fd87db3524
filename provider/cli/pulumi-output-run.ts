import { writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { readBytes } from "../clients/files/read";
import { decodeText } from "../config/yaml/text";
import { ConfigError } from "../core/problem";
import { isList, type Value, valueAt } from "../core/value";
import { bundleId, everyBundleId } from "../pki/bundle-id";
import { formatMarkdown } from "../plan/markdown";
import { readPreview } from "../plan/preview-json";
import { EXIT } from "./exit";
import { reporting } from "./print";

async function readJson(file: string, command: string): Promise<Value> {
  const name = file === "-" ? "standard input" : file;
  const text = decodeText(file === "-" ? await buffer(process.stdin) : readBytes(file), name);
  try {
    return JSON.parse(text) as Value;
  } catch {
    // The parser's message quotes the text, which may hold secrets.
    throw new ConfigError([
      { source: { name }, message: text.trim() ? "is not JSON" : "is empty", fix: `give the output of \`${command}\`` },
    ]);
  }
}

export function runPlan(file: string): Promise<number> {
  return reporting(false, EXIT.failed, async () => {
    const previewed = readPreview(await readJson(file, "pulumi preview --json"));
    process.stdout.write(formatMarkdown(previewed));
    return previewed.errors.length > 0 ? EXIT.failed : EXIT.fine;
  });
}

/** The kinds that store a bundle, and its output. After a rotation they differ, and a Claim has what its machines have. */
const HOLDERS = [
  ["Claim", "bundle"],
  ["RotatedCAs", "text"],
  ["ClusterSecrets", "text"],
] as const;

export function runSecrets(id: string, file: string, out: string): Promise<number> {
  return reporting(false, EXIT.failed, async () => {
    const command = "pulumi stack export --show-secrets";
    const resources = valueAt(await readJson(file, command), ["deployment", "resources"]);
    const bundles = HOLDERS.flatMap(([kind, key]) =>
      (isList(resources) ? resources : []).flatMap((resource) => {
        const [type, json] = [valueAt(resource, ["type"]), valueAt(resource, ["outputs", key, "plaintext"])];
        const isHolder = typeof type === "string" && type.endsWith(`:${kind}`);
        return isHolder && typeof json === "string" ? [JSON.parse(json) as string] : [];
      }),
    );
    const bundle = bundles.find((text) => everyBundleId(text).includes(id));
    if (bundle === undefined) {
      const others = [...new Set(bundles.map(bundleId))].join(", ");
      const fix = others
        ? "find an earlier version with `pulumi stack history`, and export it with --version"
        : `give the output of \`${command}\``;
      throw new ConfigError([
        { message: `this state holds no secrets with the id ${id}${others && `, only ${others}`}`, fix },
      ]);
    }
    writeFileSync(out, bundle, { flag: "wx", mode: 0o600 });
    return EXIT.fine;
  });
}
