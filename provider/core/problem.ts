/** Keys and list indexes from a document's root to one of its values. */
export type Path = readonly (string | number)[];

/** Where a user wrote something. Text has a line and column, counted from 1; an object has neither. */
export interface Source {
  /** The patch's file, its name, or its place in the list, such as `patches[2]`. */
  readonly name: string;
  readonly line?: number;
  readonly column?: number;
}

export interface ProblemFields {
  /** What is wrong. */
  readonly message: string;
  /** What to do about it. */
  readonly fix?: string;
  /** `v1alpha1`, a kind, or `Kind/name`. */
  readonly document?: string;
  /** As `formatPath` writes it. */
  readonly path?: string;
  readonly source?: Source;
}

/** An error or a warning about a config, a patch or an option. */
export class Problem implements ProblemFields {
  readonly message: string;
  readonly fix?: string;
  readonly document?: string;
  readonly path?: string;
  readonly source?: Source;

  constructor(fields: ProblemFields) {
    this.message = fields.message;
    this.fix = fields.fix;
    this.document = fields.document;
    this.path = fields.path;
    this.source = fields.source;
  }

  toString(): string {
    const place = [this.document === "v1alpha1" && this.path ? undefined : this.document, this.path];
    const parts = [this.source && formatSource(this.source), place.filter(Boolean).join(" "), this.message];
    return parts.filter(Boolean).join(": ") + (this.fix ? `. Fix: ${this.fix}` : "");
  }
}

/** Bad input. `problems` lists all that is wrong with it, and so does the message. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
  readonly problems: readonly Problem[];

  constructor(problems: readonly ProblemFields[], options?: { cause?: unknown }) {
    const all = problems.map((problem) => new Problem(problem));
    super(all.length === 1 ? String(all[0]) : [`${all.length} problems:`, ...all].join("\n  - "), options);
    this.problems = all;
  }
}

export function formatSource({ name, line, column }: Source): string {
  if (line === undefined) return name;
  return column === undefined ? `${name}, line ${line}` : `${name}, line ${line}, column ${column}`;
}

/** `machine.files[0].path`. A key that is not a plain word is quoted: `machine.sysctls["vm.swappiness"]`. */
export function formatPath(path: Path): string {
  let text = "";
  for (const step of path) {
    if (typeof step === "number") text += `[${step}]`;
    else if (/^[\w$-]+$/.test(step)) text += text ? `.${step}` : step;
    else text += `[${JSON.stringify(step)}]`;
  }
  return text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
