// The controls and parts that every view with a flame graph shares.
import { type Folding, type Frame, bottomUp, topDown } from "../model/frames";
import { stacksOf } from "../model/loading";
import type { Graph } from "../model/report";
import type { Stacks } from "../model/unpack";
import type { Weights } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { choice, parameter } from "../ui/address";
import { buttons, checkbox, searchBox } from "../ui/controls";
import { type View, still, together, wrapped } from "../ui/view";
import { functionDetail, functionTable } from "./functions";
import type { Measure } from "./layout";
import { legendFor } from "./paint";
import { Pane } from "./pane";
import { searchResults } from "./search";

export function withStacks(graph: Graph, build: (stacks: Stacks) => View): View {
  const stacks = stacksOf(graph);
  if (stacks instanceof Error) {
    return still(html("p", { class: "warning", role: "alert" }, `This profile cannot be read: ${stacks.message}`));
  }
  return stacks ? build(stacks) : still(html("p", { class: "quiet loading" }, "Reading the profile…"));
}

const SIDE_LABELS = { diff: "Difference", both: "Side by side", base: "Base", head: "Head" };
type SideChoice = keyof typeof SIDE_LABELS;

export function chooseSide(stacks: Stacks, offered: SideChoice[]): { side: SideChoice; control: Child } {
  const sides: SideChoice[] = stacks.base && stacks.head ? offered : [stacks.head ? "head" : "base"];
  const options = sides.map((side) => [side, SIDE_LABELS[side]] as const);
  return { side: choice("side", sides), control: buttons("side", "Side", options) };
}

export const measureOf = (side: SideChoice): Measure => (side === "base" || side === "head" ? side : "width");

const folding = (): Folding => ({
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

/** How to read the graphs below it. */
export function guide(measure: Measure): View {
  const widths = measure === "width" ? "The strong part of a frame is its change." : "Width is cost.";
  const rows = `Below a function are ${isBottomUp() ? "its callers" : "those that it calls"}.`;
  return still(html("p", { class: "guide" }, legendFor(measure), `${widths} ${rows} Select one to zoom.`));
}

/** The graph, one function's callers and callees, and the table of functions. */
export function explorer(weights: Weights, side: SideChoice): View {
  const measure = measureOf(side);
  const shared = { weights, root: treeOf(weights), zoom: "zoom", selects: true };
  const half = (id: "base" | "head") =>
    new Pane({ ...shared, id, title: SIDE_LABELS[id], measure: id, sharedScale: true });
  return together(
    guide(side === "both" ? "head" : measure),
    searchResults(weights, measure, folding()),
    side === "both"
      ? wrapped("pair", together(half("base"), half("head")))
      : new Pane({ ...shared, id: "graph", title: "", measure }),
    // A preview has no narrow frames, so its sums for a function would be wrong.
    ...(weights.stacks.isPreview ? [] : [functionDetail(weights, measure, folding()), functionTable(weights, measure)]),
  );
}
