import { printable } from "../config/diff";
import { ConfigError } from "../core/problem";
import { Secrecy } from "../config/redact";
import { UnreadableFileError } from "../clients/files/read";
import { EXIT } from "./exit";

/** What JSON has no number for is printed as a string. */
export function printJson(value: unknown): void {
  const fits = (item: unknown) => typeof item !== "bigint" && (typeof item !== "number" || Number.isFinite(item));
  console.log(JSON.stringify(value, (_key, item: unknown) => (fits(item) ? item : String(item)), 2));
}

/** The first row is the heading. An empty cell is a dash. */
export function printTable(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell) || "-"));
  const widths = cells[0]!.map((_, column) => Math.max(...cells.map((row) => row[column]!.length)));
  for (const row of cells)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join("  ")
        .trimEnd(),
    );
}

/** Runs a command, and returns its exit code. With `json`, bad input is printed as JSON too. */
export async function reporting(
  json: boolean | undefined,
  invalid: number,
  run: () => Promise<number>,
): Promise<number> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const errors = error.problems.map((problem) => Secrecy.of().scrubProblem(problem));
    if (json) printJson({ errors });
    else for (const problem of errors) console.error(printable(`error: ${String(problem)}`));
    return error instanceof UnreadableFileError ? EXIT.usage : invalid;
  }
}
