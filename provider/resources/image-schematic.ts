import { messageOf } from "../core/problem";
import type { Lifecycle } from "./lifecycle";

export interface ImageSchematicInputs {
  /** The factory's URL. */
  readonly factory: string;
  readonly schematicId: string;
}

export interface ImageSchematicRun {
  readonly text: string;
  readonly isEmpty: boolean;
}

const TIMEOUT_MS = 60_000;

export const imageSchematic: Lifecycle<ImageSchematicInputs, ImageSchematicInputs, ImageSchematicRun> = {
  async apply(_olds, news, { transient: { text, isEmpty } }) {
    // Every factory knows the empty schematic.
    if (!isEmpty) await register(news, text);
    return news;
  },
};

async function register({ factory, schematicId }: ImageSchematicInputs, text: string): Promise<void> {
  const url = new URL(`${factory}/schematics`);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  url.username = url.password = "";
  const fail = (why: string) => new Error(`the Image Factory at ${url.origin} did not register the schematic: ${why}`);
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/yaml", ...(login && { authorization: `Basic ${login}` }) },
    body: text,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    throw fail(messageOf(error.cause ?? error));
  });
  // The reply's text is left out: it may quote the schematic, whose kernel arguments may hold a token.
  if (!response.ok) throw fail(`it answered HTTP ${response.status}`);
  const { id } = (await response.json().catch(() => ({}))) as { id?: unknown };
  if (id !== schematicId)
    throw fail(`it gave the id ${String(id)}, where the images of this program have ${schematicId}`);
}
