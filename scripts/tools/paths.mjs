import fs from "node:fs";
import path from "node:path";

export const root = path.join(import.meta.dirname, "../..");
export const tools = path.join(root, ".tools");
export const bin = path.join(tools, "bin");

/** PATH with the checkout's own programs first, and one Pulumi engine as `pulumi`, with the helpers beside it. */
export const pathWith = (engine) => [path.join(tools, engine, "bin"), bin, process.env.PATH].join(path.delimiter);

export const toolsPath = pathWith("pulumi");

export function findOnPath(name) {
  const files = toolsPath.split(path.delimiter).map((folder) => path.join(folder, name));
  return files.find((file) => fs.existsSync(file));
}
