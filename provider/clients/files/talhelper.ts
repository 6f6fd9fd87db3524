import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import type { Project, ProjectFile } from "../../inventory/talhelper";
import { encryptedValues, InputFiles, textOf } from "./content";

/** As for `talhelper genconfig`. Default: the files with talhelper's own names beside talconfig.yaml. */
export interface TalhelperFiles {
  readonly envFile?: readonly string[];
  readonly secretFile?: string;
}

const ENDINGS = [".yaml", ".sops.yaml", ".yml", ".sops.yml"];

/** `out` is the folder that the inventory will be in. */
export function readTalhelperProject(
  talconfig: string,
  out: string,
  given: TalhelperFiles,
  files: InputFiles,
): Project {
  const folder = dirname(talconfig);
  const read = (path: string): ProjectFile => {
    const content = files.readDocuments(path);
    return {
      path,
      text: textOf(content),
      hasMark: Buffer.byteLength(textOf(content)) !== content.bytes.length,
      pathFromInventory: relative(out, path).replaceAll(sep, "/"),
      encrypted: content.encrypted && { bytes: content.encrypted.bytes, values: encryptedValues(content) },
    };
  };
  const existing = (stem: string) => ENDINGS.map((ending) => join(folder, stem + ending)).filter(existsSync);
  const secretFile = given.secretFile ?? existing("talsecret").at(-1);
  return {
    talconfig: read(talconfig),
    envFiles: (given.envFile ?? existing("talenv")).map(read),
    talsecret: secretFile === undefined ? undefined : read(secretFile),
    environment: process.env,
    read: (path) => read(isAbsolute(path) ? path : join(folder, path)),
  };
}
