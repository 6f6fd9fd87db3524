import fc from "fast-check";
import { toolsPath } from "../../scripts/tools/paths.mjs";

process.env.PATH = toolsPath;
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });
