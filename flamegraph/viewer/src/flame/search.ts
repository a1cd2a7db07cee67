import { type Folding, drawnMatches, groupByFrame, pathToNode } from "../model/frames";
import type { Stacks } from "../model/unpack";
import { type Weights, outermostNodes, sumOf } from "../model/weights";
import { html } from "../shared/dom";
import { formatPercent } from "../shared/format";
import { matcherFor } from "../shared/pattern";
import { change, parameter } from "../ui/address";
import { type View, together } from "../ui/view";
import { describeCost } from "./describe";
import type { Measure } from "./layout";

let latest: { stacks: Stacks; query: string; matches: Uint8Array } | undefined;

/** For each function, whether the search matches it. Unset without a search. */
export function searchMatches(stacks: Stacks): Uint8Array | undefined {
  const query = parameter("q");
  if (query === "") return undefined;
  if (latest?.stacks !== stacks || latest.query !== query) {
    const names = stacks.functions.map(({ name }) => name);
    const matcher = matcherFor(query, names.slice(1));
    const matches = Uint8Array.from(names, (name, index) => Number(index > 0 && matcher(name)));
    latest = { stacks, query, matches };
  }
  return latest.matches;
}

export interface Searched {
  /** Tells several graphs of one view apart. */
  title?: string;
  weights: Weights;
  measure: Measure;
  /** The parameter that holds the graph's zoom. */
  zoom: string;
}

/** The cost of all stacks that hold a match, drawn or not, and a way to zoom to each match, the costliest first. */
function resultsOf({ title, weights, measure, zoom }: Searched, folding: Folding): View {
  const { stacks, total } = weights;
  const place = `${zoom}-match`;
  const output = html("output");
  const position = html("span", { class: "position quiet" });
  const button = (name: string, label: string, key: string, by: number) =>
    html("button", { id: `${zoom}-${name}`, class: `link ${name}`, title: key, onclick: () => step(by) }, label);
  const buttons = [button("previous", "Previous", "Shift-Enter", -1), button("next", "Next", "Enter", 1)];
  let shown: Uint8Array | undefined;
  let nodes: number[] = [];
  let ranked: number[] | undefined;

  /** One node for each frame that draws a match. */
  function stops(): number[] {
    ranked ??= groupByFrame(stacks, folding, nodes)
      .map((group) => ({ node: group[0], cost: sumOf(total, group)[measure] }))
      .sort((left, right) => right.cost - left.cost)
      .map(({ node }) => node);
    return ranked;
  }

  const pathAt = (at: number) => pathToNode(stacks, folding, stops()[at]);

  // The position in the address holds only as long as the zoom is still there.
  function current(): number | undefined {
    const at = Number(parameter(place)) - 1;
    return at >= 0 && at in stops() && pathAt(at) === parameter(zoom) ? at : undefined;
  }

  function step(by: number): void {
    const count = stops().length;
    const at = ((current() ?? (by > 0 ? -1 : 0)) + by + count) % count;
    change({ direction: "", [zoom]: pathAt(at), [place]: at + 1 });
    document.querySelector(`[data-zoom=${zoom}]:not([hidden])`)?.scrollIntoView({ block: "nearest" });
  }

  function search(matches: Uint8Array): string {
    const cost = sumOf(total, outermostNodes(stacks, matches));
    nodes = drawnMatches(stacks, folding, matches).filter((node) => total[measure][node] > 0);
    ranked = undefined;
    if (cost[measure] === 0) return "No match";
    const hidden = formatPercent(1 - sumOf(total, nodes)[measure] / cost[measure]);
    const folded = hidden === "0%" ? "" : `; ${nodes.length === 0 ? "all" : hidden} of it is folded away`;
    return `Matched: ${describeCost(weights, measure, cost)}${folded}`;
  }

  return {
    content: html("div", {}, html("span", {}, title && `${title}. `, output), position, buttons),
    follows: ["q", place],
    update() {
      const matches = searchMatches(stacks);
      if (!matches) return;
      if (matches !== shown) output.textContent = search(matches);
      shown = matches;
      for (const each of buttons) each.disabled = nodes.length === 0;
      const at = current();
      position.textContent = at === undefined ? "" : `${at + 1} of ${stops().length}`;
    },
  };
}

/** A bar at the window's edge, so that its buttons stay under the finger while the page scrolls to each match. */
export function searchBar(graphs: Searched[], folding: Folding): View {
  const results = together(...graphs.map((graph) => resultsOf(graph, folding)));
  const bar = html("div", { class: "matches" }, results.content);
  return {
    ...results,
    content: bar,
    update() {
      bar.hidden = parameter("q") === "";
      results.update();
    },
  };
}
