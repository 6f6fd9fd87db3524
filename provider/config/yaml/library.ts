import type * as Yaml from "yaml";
import { onFirstUse } from "../../core/on-first-use";

/** The `yaml` package. A config whose patches are all objects is rendered without it. */
export const yaml = onFirstUse<typeof Yaml>("yaml");
