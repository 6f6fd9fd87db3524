import type * as Cel from "@marcbachmann/cel-js";
import { onFirstUse } from "../../../core/on-first-use";

/** What is wrong with an expression. `offset` counts characters from 0. */
export class CelMistake extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly offset?: number,
  ) {
    super(message);
  }
}

export const SYNTAX_FIX = "write a CEL expression, such as disk.transport == 'nvme' && disk.size > 100u * GB";

const STRING_OR_BARE_FRACTION = /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?<![\w)\]])\.(?=\d)/g;
/** The limit of Talos's parser. It has none on lists and maps, as the library has by default. */
const MAX_LENGTH = 100_000;
const LIMITS = { maxListElements: MAX_LENGTH, maxMapEntries: MAX_LENGTH };

const library = onFirstUse<typeof Cel>("@marcbachmann/cel-js");
let parser: Cel.Environment | undefined;

export function parse(expression: string): Cel.ASTNode {
  if (expression.length > MAX_LENGTH) throw new CelMistake(`it has over ${MAX_LENGTH} characters`, "make it shorter");
  const cel = library();
  parser ??= new cel.Environment({ enableOptionalTypes: true, limits: LIMITS });
  try {
    // The library does not read `.5`, which CEL allows.
    return parser.parse(expression.replace(STRING_OR_BARE_FRACTION, (_, text?: string) => text ?? "0.")).ast;
  } catch (error) {
    if (!(error instanceof cel.ParseError)) throw error;
    throw new CelMistake(
      error.summary.replace(/^\w/, (first) => first.toLowerCase()),
      SYNTAX_FIX,
      error.range?.start,
    );
  }
}
