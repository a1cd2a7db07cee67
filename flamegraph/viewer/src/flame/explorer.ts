// The controls and parts that every view with a flame graph shares.
import { type Folding, type Frame, bottomUp, topDown } from "../model/frames";
import { stacksOf } from "../model/loading";
import type { Graph } from "../model/report";
import type { Stacks } from "../model/unpack";
import type { Weights } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { formatPercent } from "../shared/format";
import { choice, parameter } from "../ui/address";
import { buttons, checkbox, searchBox } from "../ui/controls";
import { type View, still, together, wrapped } from "../ui/view";
import { functionDetail, functionTable } from "./functions";
import type { Measure } from "./layout";
import { legendFor } from "./paint";
import { Pane } from "./pane";
import { searchBar } from "./search";

export function withStacks(graph: Graph, build: (stacks: Stacks) => View): View {
  const stacks = stacksOf(graph);
  if (stacks instanceof Error) {
    return still(html("p", { class: "warning", role: "alert" }, `This profile cannot be read: ${stacks.message}`));
  }
  return stacks ? build(stacks) : still(html("p", { class: "quiet loading" }, "Reading the profile…"));
}

export type SideChoice = "diff" | "both" | "base" | "head";

function labelOf({ sideNames }: Stacks, side: SideChoice): string {
  const label = { diff: "difference", both: "side by side", ...sideNames }[side];
  return label[0].toUpperCase() + label.slice(1);
}

export function chooseSide(stacks: Stacks, offered: SideChoice[]): { side: SideChoice; control: Child } {
  const sides: SideChoice[] = stacks.base && stacks.head ? offered : [stacks.head ? "head" : "base"];
  const options = sides.map((side) => [side, labelOf(stacks, side)] as const);
  return { side: choice("side", sides), control: buttons("side", "Side", options) };
}

export const measureOf = (side: SideChoice): Measure => (side === "base" || side === "head" ? side : "width");

export const folding = (): Folding => ({
  libraries: parameter("fold-libraries") !== "",
  recursion: parameter("fold-recursion") !== "",
});

const isBottomUp = () => parameter("direction") === "up";

export const treeOf = (weights: Weights): Frame => (isBottomUp() ? bottomUp : topDown)(weights, folding());

/** Direction, folding and search, after the view's own controls. */
export function toolbar(...controls: Child[]): View {
  const directions = [
    ["down", "Top-down"],
    ["up", "Bottom-up"],
  ] as const;
  const shape = still(
    buttons("direction", "Direction", directions, { zoom: "", "second-zoom": "" }),
    checkbox("fold-libraries", "Fold libraries"),
    checkbox("fold-recursion", "Fold recursion"),
  );
  return wrapped("toolbar", together(still(...controls), shape, searchBox("Search")));
}

function leftOutNote({ leftOut }: Stacks): Child {
  const share = leftOut < 0.0001 ? "under 0.01%" : formatPercent(leftOut);
  const text = `This profile is too large for a page. Stacks with ${share} of its cost have “[left out]” in place of
    their narrowest frames, and then the function that they end in. Searches and callers miss those frames.`;
  return leftOut > 0 && html("p", { class: "warning" }, text);
}

/** How to read the graphs below it. */
export function guide(stacks: Stacks, measure: Measure): View {
  const widths = measure === "width" ? "The strong part of a frame is its change." : "Width is cost.";
  const rows = `Below a function are ${isBottomUp() ? "its callers" : "those that it calls"}.`;
  return still(
    leftOutNote(stacks),
    html("p", { class: "guide" }, legendFor(stacks, measure), `${widths} ${rows} Select one to zoom.`),
  );
}

/** The graph, one function's callers and callees, and the table of functions. */
export function explorer(weights: Weights, side: SideChoice): View {
  const measure = measureOf(side);
  const shared = { weights, root: treeOf(weights), zoom: "zoom", selects: true };
  const half = (id: "base" | "head") =>
    new Pane({ ...shared, id, title: labelOf(weights.stacks, id), measure: id, sharedScale: true });
  return together(
    guide(weights.stacks, side === "both" ? "head" : measure),
    searchBar([{ weights, measure, zoom: "zoom" }], folding()),
    side === "both"
      ? wrapped("pair", together(half("base"), half("head")))
      : new Pane({ ...shared, id: "graph", title: "", measure }),
    // A preview has no narrow frames, so its sums for a function would be wrong.
    ...(weights.stacks.isPreview ? [] : [functionDetail(weights, measure, folding()), functionTable(weights, measure)]),
  );
}
