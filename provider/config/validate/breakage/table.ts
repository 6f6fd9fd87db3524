/** What one minor release of Kubernetes or etcd knows: each name, with its detail. */
export interface Release {
  readonly names: ReadonlyMap<string, string>;
  /** False for a release newer than the table, where the newest that it has stands in. */
  readonly isCertain: boolean;
}

interface Row {
  readonly name: string;
  readonly first: number;
  readonly last: number;
  readonly detail: string;
}

/** A generated table, with lines of the form `NAME FIRST-LAST DETAIL`. It is read when it is first asked. */
export class Table {
  private parsed?: { rows: Row[]; oldest: number; newest: number };
  private readonly releases = new Map<number, ReadonlyMap<string, string>>();

  constructor(private readonly text: string) {}

  /** Undefined for a release that is not known, or is older than the table. */
  at(minor: number | undefined): Release | undefined {
    if (minor === undefined) return undefined;
    const { rows, oldest, newest } = this.read();
    if (minor < oldest) return undefined;
    const nearest = Math.min(minor, newest);
    let names = this.releases.get(nearest);
    if (!names) {
      const present = rows.filter(({ first, last }) => first <= nearest && nearest <= last);
      this.releases.set(nearest, (names = new Map(present.map(({ name, detail }) => [name, detail]))));
    }
    return { names, isCertain: minor <= newest };
  }

  /** The first and the last minor release that have this name, if any has. */
  lifeOf(name: string): { first: number; last: number } | undefined {
    const rows = this.read().rows.filter((row) => row.name === name);
    return rows[0] && { first: rows[0].first, last: rows.at(-1)!.last };
  }

  private read() {
    if (this.parsed) return this.parsed;
    const rows = [...this.text.matchAll(/^(\S+) (\d+)-(\d+) ?(.*)$/gm)].map(
      ([, name = "", first, last, detail = ""]) => {
        return { name, first: Number(first), last: Number(last), detail };
      },
    );
    const [oldest, newest] = [Math.min(...rows.map((row) => row.first)), Math.max(...rows.map((row) => row.last))];
    return (this.parsed = { rows, oldest, newest });
  }
}
