import { type Child, fill, html } from "../shared/dom";
import { matcherFor } from "../shared/pattern";
import { change, parameter } from "./address";
import type { View } from "./view";

export interface Column<Row> {
  heading: string;
  /** Its name in the address, where that is not its heading. */
  id?: string;
  style?: string;
  cell(row: Row): Child;
  /** Numbers sort largest first, and text in the order of the alphabet. */
  key?: ((row: Row) => number | string) | undefined;
}

function bodyRow<Row>(columns: Column<Row>[], row: Row): HTMLElement {
  return html(
    "tr",
    {},
    columns.map((column) => html("td", { class: column.style }, column.cell(row))),
  );
}

export function plainTable<Row>(columns: Column<Row>[], rows: readonly Row[]): HTMLElement {
  const headings = columns.map((column) => html("th", { class: column.style }, column.heading));
  const body = rows.map((row) => bodyRow(columns, row));
  return html(
    "div",
    { class: "table" },
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, body)),
  );
}

interface Listing<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  /** What the search box is matched against. */
  text(row: Row): string;
  /** The row to mark. */
  current?: () => Row | undefined;
  firstSort: string;
  pageSize: number;
}

const idOf = <Row>(column: Column<Row>) => column.id ?? column.heading;

/** The address may name a column of another side's table: "total in base" then means "total". */
function sortAmong<Row>({ columns, firstSort }: Listing<Row>): string {
  const wanted = parameter("sort");
  const isKnown = (sort: string) => columns.some((column) => idOf(column) === sort.replace(/^-/, ""));
  return [wanted, wanted.split(" ")[0]].find(isKnown) ?? firstSort;
}

function sortedBy<Row>({ columns, rows }: Listing<Row>, sort: string): readonly Row[] {
  const key = columns.find((column) => idOf(column) === sort.replace(/^-/, ""))?.key;
  if (!key) return rows;
  const direction = sort.startsWith("-") ? -1 : 1;
  const alphabet = new Intl.Collator("en", { numeric: true });
  return rows
    .map((row) => ({ row, key: key(row) }))
    .sort(({ key: a }, { key: b }) => {
      return direction * (typeof a === "string" ? alphabet.compare(a, String(b)) : Number(b) - a);
    })
    .map(({ row }) => row);
}

/** Sorts by the parameter "sort", filters by "q", and shows a page of rows at a time. */
export function sortableTable<Row>(listing: Listing<Row>): View {
  const { columns, pageSize } = listing;
  const headings = columns.map((column) => {
    const { heading, style, key } = column;
    const onclick = () => change({ sort: (sortAmong(listing) === idOf(column) ? "-" : "") + idOf(column) }, "replace");
    return html("th", { class: style }, key ? html("button", { onclick }, heading) : heading);
  });
  const body = html("tbody");
  const more = html("button", { class: "show-more", onclick: () => show(2 * limit) }, "Show more");
  let sorted = listing.rows;
  let shown: { sort?: string; query?: string } = {};
  let limit = pageSize;
  const drawn = new Map<Row, HTMLElement>();

  function markCurrent(): void {
    const current = listing.current?.();
    for (const [row, element] of drawn) element.ariaCurrent = row === current ? "true" : null;
  }

  function show(count: number): void {
    limit = count;
    const matches = matcherFor(parameter("q"), listing.rows.map(listing.text));
    drawn.clear();
    for (let at = 0; at < sorted.length && drawn.size <= limit; at++) {
      if (matches(listing.text(sorted[at]))) drawn.set(sorted[at], bodyRow(columns, sorted[at]));
    }
    const rows = [...drawn.values()];
    more.hidden = rows.length <= limit;
    const nothing = html("tr", {}, html("td", { colspan: columns.length, class: "quiet" }, "Nothing matches."));
    fill(body, rows.length > 0 ? rows.slice(0, limit) : nothing);
    markCurrent();
  }

  const table = html("table", {}, html("thead", {}, html("tr", {}, headings)), body);
  const scroller = html("div", { class: "table" }, table);

  /** Scrolls the table alone, never the page. */
  function revealCurrent(): void {
    const row = body.querySelector<HTMLElement>("[aria-current]");
    const below = row ? row.offsetTop + row.offsetHeight - scroller.clientHeight : 0;
    if (below > 0) scroller.scrollTop = below;
  }

  return {
    content: [scroller, more],
    follows: ["q", "sort"],
    update() {
      const [sort, query] = [sortAmong(listing), parameter("q")];
      if (sort === shown.sort && query === shown.query) return markCurrent();
      if (sort !== shown.sort) sorted = sortedBy(listing, sort);
      const isFirst = shown.sort === undefined;
      shown = { sort, query };
      for (const [at, column] of columns.entries()) {
        const isText = sorted.length > 0 && typeof column.key?.(sorted[0]) === "string";
        const ascending = isText === (sort === idOf(column));
        headings[at].ariaSort = sort.replace(/^-/, "") !== idOf(column) ? null : ascending ? "ascending" : "descending";
      }
      show(pageSize);
      scroller.scrollTop = 0;
      if (isFirst && listing.current) revealCurrent();
    },
  };
}
