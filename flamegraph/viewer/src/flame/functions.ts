import { type Folding, callersAndCallees } from "../model/frames";
import { type Cost, type FunctionCost, type Weights, functionCosts } from "../model/weights";
import { fill, html } from "../shared/dom";
import { difference, formatDelta, formatPercent, formatValue } from "../shared/format";
import { parameter } from "../ui/address";
import { type Column, sortableTable } from "../ui/table";
import { type View, cssPercent, section, still, together, wrapped } from "../ui/view";
import type { Measure } from "./layout";
import { Pane, selectFunction } from "./pane";

// A total misses the stacks that lost the function. Beyond this share of the cost, totals would mislead.
const MOST_LEFT_OUT_OF_TOTALS = 0.01;

function costColumns(weights: Weights, measure: Measure): Column<FunctionCost>[] {
  const column = (id: string, key: (row: FunctionCost) => number, cell: Column<FunctionCost>["cell"]) => ({
    id,
    heading: id,
    style: "figure",
    key,
    cell,
  });
  const value = (cost: number) => (cost > 0 ? formatValue(cost, weights.unit) : "–");
  if (measure !== "width") {
    return (["self", "total"] as const).map((part) =>
      column(
        part,
        (row) => row[part][measure],
        (row) => {
          const share = row[part][measure] / weights.total[measure][0];
          const meter = html("span", { class: "meter", style: `--share:${cssPercent(share)}` }, formatPercent(share));
          return [html("span", { class: "wide-only" }, value(row[part][measure])), meter];
        },
      ),
    );
  }
  const delta = (cost: Cost) => {
    const style = !weights.standsOut(cost) ? "quiet" : cost.head > cost.base ? "regressed" : "improved";
    const change = difference(cost.base, cost.head);
    return html("span", { class: style }, change === 0 ? "–" : formatDelta(change, weights.unit));
  };
  return [
    ...(["base", "head"] as const).map((side) => ({
      ...column(
        `total in ${weights.stacks.sideNames[side]}`,
        (row) => row.total[side],
        (row) => value(row.total[side]),
      ),
      style: "figure wide-only",
    })),
    ...(["total", "self"] as const).map((part) => ({
      ...column(
        part,
        (row) => Math.abs(row[part].head - row[part].base),
        (row) => delta(row[part]),
      ),
      heading: `${part} change`,
    })),
  ];
}

export function functionTable(weights: Weights, measure: Measure): View {
  const name: Column<FunctionCost> = {
    heading: "function",
    style: "name",
    key: ({ func }) => func.name,
    cell: ({ func }) =>
      html(
        "button",
        { class: "link", title: `${func.name}\n${func.place}`, onclick: () => selectFunction(func.name) },
        html("code", {}, func.label),
      ),
  };
  const knowsTotals = weights.stacks.leftOut < MOST_LEFT_OUT_OF_TOTALS;
  const table = sortableTable({
    columns: [name, ...costColumns(weights, measure).filter(({ id }) => knowsTotals || id === "self")],
    rows: functionCosts(weights).filter((row) => measure === "width" || row.total[measure] > 0),
    text: ({ func }) => func.name,
    firstSort: "self",
    pageSize: 25,
  });
  const explanation = html(
    "p",
    { class: "quiet" },
    `Self is a function's own cost${knowsTotals ? "; total includes what it calls" : ""}.`,
  );
  return { ...table, content: section("Functions", explanation, table.content) };
}

/** The callers and callees of the function that the address names. */
export function functionDetail(weights: Weights, measure: Measure, folding: Folding): View {
  const element = html("section", { id: "function" });
  let shown = "";
  let panes = still();

  function build(name: string): void {
    const func = weights.stacks.functions.find((candidate) => candidate.name === name);
    if (!func) {
      panes = still(html("p", { class: "quiet" }, "This profile has no such function."));
      return;
    }
    const [callers, callees] = callersAndCallees(weights, folding, func);
    const pane = (id: string, title: string, root: typeof callers) =>
      new Pane({ id, title, weights, measure, root, zoom: id });
    panes = wrapped(
      "pair",
      together(pane("callers", "Its callers", callers), pane("callees", "What it calls", callees)),
    );
  }

  return {
    content: element,
    follows: ["function", "callers", "callees"],
    update() {
      if (parameter("function") !== shown) {
        shown = parameter("function");
        build(shown);
        const close = html("button", { class: "link", onclick: () => selectFunction("") }, "Close");
        fill(element, shown !== "" && [html("h2", {}, html("code", {}, shown), close), panes.content]);
      }
      panes.update();
    },
  };
}
