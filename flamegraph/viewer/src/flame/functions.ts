import { type Folding, callersAndCallees } from "../model/frames";
import { type Cost, type FunctionCost, type Weights, functionCosts } from "../model/weights";
import { fill, html } from "../shared/dom";
import { formatDelta, formatPercent, formatValue } from "../shared/format";
import { parameter } from "../ui/address";
import { type Column, sortableTable } from "../ui/table";
import { type View, cssPercent, section, still, together, wrapped } from "../ui/view";
import type { Measure } from "./layout";
import { Pane, selectFunction } from "./pane";

function costColumns(weights: Weights, measure: Measure): Column<FunctionCost>[] {
  const column = (heading: string, key: (row: FunctionCost) => number, cell: Column<FunctionCost>["cell"]) => ({
    heading,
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
    return html(
      "span",
      { class: style },
      cost.head === cost.base ? "–" : formatDelta(cost.head - cost.base, weights.unit),
    );
  };
  return [
    ...(["base", "head"] as const).map((side) => ({
      ...column(
        `total in ${side}`,
        (row) => row.total[side],
        (row) => value(row.total[side]),
      ),
      style: "figure wide-only",
    })),
    ...(["total", "self"] as const).map((part) =>
      column(
        `${part} change`,
        (row) => Math.abs(row[part].head - row[part].base),
        (row) => delta(row[part]),
      ),
    ),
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
  const table = sortableTable({
    columns: [name, ...costColumns(weights, measure)],
    rows: functionCosts(weights).filter((row) => measure === "width" || row.total[measure] > 0),
    text: ({ func }) => func.name,
    firstSort: measure === "width" ? "self change" : "self",
    pageSize: 25,
  });
  const explanation = html("p", { class: "quiet" }, "Self is a function's own cost; total includes what it calls.");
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
