import type * as Yaml from "yaml";
import { onFirstUse } from "../../core/on-first-use";

/** The `yaml` package. Simple texts are read without it. */
export const yaml = onFirstUse<typeof Yaml>("yaml");
