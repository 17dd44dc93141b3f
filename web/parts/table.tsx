import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count, type Format } from "../core/format.ts";
import { Empty } from "./notice.tsx";

export interface Column<Row> {
  readonly title: string;
  readonly hint?: string;
  readonly cell: (row: Row) => ComponentChildren;
  readonly kind?: "number" | "wide" | "data";
  /** Lets the user sort by it, the greatest first. */
  readonly rank?: (row: Row) => number | undefined;
}

export function figure<Row>(
  title: string,
  rank: (row: Row) => number | undefined,
  format: Format = count,
): Column<Row> {
  return { title, kind: "number", rank, cell: (row) => format(rank(row)) };
}

/** A count that should be zero. */
export function mishaps<Row>(title: string, rank: (row: Row) => number): Column<Row> {
  return { ...figure(title, rank), cell: (row) => <span class={rank(row) ? "bad" : "muted"}>{count(rank(row))}</span> };
}

interface Props<Row> {
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string | number;
  readonly empty: ComponentChildren;
  readonly isMarked?: (row: Row) => boolean;
}

export function Table<Row>({ columns, rows, keyOf, empty, isMarked }: Props<Row>) {
  // The order is fixed at the click. Rows that followed their live figures would not stay under the pointer.
  const [sort, setSort] = useState<{ title: string; places: ReadonlyMap<string | number, number> }>();
  function sortBy({ title, rank }: Column<Row>) {
    const ranked = rows.toSorted((a, b) => (rank?.(b) ?? -1) - (rank?.(a) ?? -1));
    const places = new Map(ranked.map((row, place) => [keyOf(row), place]));
    setSort(sort?.title === title ? undefined : { title, places });
  }
  const placeOf = (row: Row) => sort?.places.get(keyOf(row)) ?? -1;

  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.title}
                scope="col"
                class={column.kind}
                title={column.hint}
                aria-sort={sort?.title === column.title ? "descending" : undefined}
              >
                {column.rank && rows.length > 2 ? (
                  <button type="button" onClick={() => sortBy(column)}>
                    {column.title}
                  </button>
                ) : (
                  column.title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows
            .toSorted((a, b) => placeOf(a) - placeOf(b))
            .map((row) => (
              <tr key={keyOf(row)} class={isMarked?.(row) ? "marked" : undefined}>
                {columns.map(({ title, kind, cell }) => (
                  <td key={title} class={kind}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}
