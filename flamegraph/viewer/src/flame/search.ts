import { type Folding, pathToNode } from "../model/frames";
import type { Stacks } from "../model/unpack";
import { type Weights, outermostNodes, sumOf } from "../model/weights";
import { html } from "../shared/dom";
import { matcherFor } from "../shared/pattern";
import { change, parameter } from "../ui/address";
import type { View } from "../ui/view";
import { describeCost } from "./describe";
import type { Measure } from "./layout";

let latest: { stacks: Stacks; query: string; matches: Uint8Array } | undefined;

/** For each function, whether the search matches it. Unset without a search. */
export function searchMatches(stacks: Stacks): Uint8Array | undefined {
  const query = parameter("q");
  if (query === "") return undefined;
  if (latest?.stacks !== stacks || latest.query !== query) {
    const matcher = matcherFor(query);
    const matches = new Uint8Array(stacks.functions.length);
    for (const { index, name } of stacks.functions) if (index > 0 && matcher(name)) matches[index] = 1;
    latest = { stacks, query, matches };
  }
  return latest.matches;
}

/** The cost of all stacks that hold a match, drawn or not, and a way to zoom to each match, the costliest first. */
export function searchResults(weights: Weights, measure: Measure, folding: Folding): View {
  const output = html("output", { id: "matched" });
  const position = html("span", { class: "quiet" });
  const button = (id: string, label: string, title: string, by: number) =>
    html("button", { id, class: "link", title, onclick: () => step(by) }, label);
  const steps = html(
    "span",
    {},
    position,
    button("previous-match", "Previous", "Shift-Enter", -1),
    button("next-match", "Next", "Enter", 1),
  );
  const bar = html("div", { class: "matches", hidden: true }, output, steps);
  const costs = weights.total[measure];
  let shown: Uint8Array | undefined;
  let nodes: number[] = [];
  let ranked: number[] | undefined;

  function pathAt(at: number): string {
    ranked ??= [...nodes].sort((left, right) => costs[right] - costs[left]);
    return pathToNode(weights.stacks, folding, ranked[at]);
  }

  // The position in the address holds only as long as the zoom is still there.
  function current(): number | undefined {
    const at = Number(parameter("match")) - 1;
    return at in nodes && pathAt(at) === parameter("zoom") ? at : undefined;
  }

  function step(by: number): void {
    if (nodes.length === 0) return;
    const at = ((current() ?? (by > 0 ? -1 : 0)) + by + nodes.length) % nodes.length;
    change({ direction: "", zoom: pathAt(at), match: at + 1 });
  }

  return {
    content: bar,
    follows: ["q", "match"],
    update() {
      const matches = searchMatches(weights.stacks);
      if (matches !== shown) {
        shown = matches;
        const found = matches ? outermostNodes(weights.stacks, matches) : [];
        const cost = sumOf(weights.total, found);
        nodes = found.filter((node) => costs[node] > 0);
        ranked = undefined;
        output.textContent = cost.width > 0 ? `Matched: ${describeCost(weights, measure, cost)}` : "No match";
        bar.hidden = !matches;
        steps.hidden = nodes.length === 0;
      }
      const at = current();
      position.textContent = at === undefined ? "" : `${at + 1} of ${nodes.length}`;
    },
  };
}
