import type { Stacks } from "../model/unpack";
import { type Weights, outermostNodes, sumOf } from "../model/weights";
import { html } from "../shared/dom";
import { matcherFor } from "../shared/pattern";
import { parameter } from "../ui/address";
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

/** The cost of all stacks that hold a match, whether or not it is wide enough to be drawn. */
export function matchedTotal(weights: Weights, measure: Measure): View {
  const output = html("output", { id: "matched" });
  let shown: Uint8Array | undefined;
  return {
    content: output,
    follows: ["q"],
    update() {
      const matches = searchMatches(weights.stacks);
      if (matches === shown) return;
      shown = matches;
      const cost = matches && sumOf(weights.total, outermostNodes(weights.stacks, matches));
      output.textContent = !cost
        ? ""
        : cost.width > 0
          ? `Matched: ${describeCost(weights, measure, cost)}`
          : "No match";
    },
  };
}
