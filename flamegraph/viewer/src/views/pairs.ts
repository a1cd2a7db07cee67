// Locks and memory: two measures of one profile, beside each other.
import { chooseSide, guide, measureOf, toolbar, treeOf, withStacks } from "../flame/explorer";
import { chooseFilter } from "../flame/filter";
import { Pane } from "../flame/pane";
import { type Graph, cases } from "../model/report";
import { weigh } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { formatCount, formatDuration } from "../shared/format";
import { plainTable } from "../ui/table";
import { type View, still, together, wrapped } from "../ui/view";
import { findingsSection } from "./findings";
import { describeType } from "./graphs";

function pairView(graph: Graph, heading: string, summary: Child, titles: [type: string, title: string][]): View {
  return withStacks(graph, (stacks) => {
    const sides = chooseSide(stacks, ["diff", "base", "head"]);
    const measure = measureOf(sides.side);
    const samples = chooseFilter(stacks);
    const panes = titles.map(([name, title], at) => {
      const type = stacks.types.findIndex((candidate) => candidate.name === name);
      if (type < 0) {
        const missing = html("p", { class: "quiet" }, "The profiler that ran does not record this.");
        return still(html("div", { class: "pane" }, html("h3", {}, title), missing));
      }
      const weights = weigh(stacks, { type, ...samples.filter });
      const zoom = at === 0 ? "zoom" : "second-zoom";
      return new Pane({ id: name, title, weights, measure, zoom, root: treeOf(weights) });
    });
    return together(
      still(html("div", { class: "title" }, html("h1", {}, heading), sides.control), summary),
      toolbar(samples.control),
      guide(measure),
      wrapped("pair", together(...panes)),
    );
  });
}

export function locksView(graph: Graph): View {
  const profiles = cases[graph.case]?.entry.profiles ?? [];
  const locks = profiles
    .flatMap(({ side, locks }) => locks.map((lock) => ({ side, ...lock })))
    .sort((left, right) => right.total_wait_ns - left.total_wait_ns);
  const table = plainTable(
    [
      { heading: "lock", style: "name", cell: (lock) => html("code", {}, lock.name) },
      { heading: "type", style: "wide-only", cell: (lock) => lock.type },
      { heading: "side", cell: (lock) => lock.side || "head" },
      { heading: "waits", style: "figure", cell: (lock) => formatCount(lock.waits) },
      { heading: "waited per run", style: "figure", cell: (lock) => formatDuration(lock.total_wait_ns) },
      { heading: "longest wait", style: "figure wide-only", cell: (lock) => formatDuration(lock.longest_wait_ns) },
    ],
    locks.slice(0, 20),
  );
  return pairView(graph, describeType(graph, "wait"), locks.length > 0 && table, [
    ["wait", "Who waited"],
    ["held", "Who held the lock"],
  ]);
}

export function memoryView(graph: Graph): View {
  const reported = cases[graph.case];
  return pairView(graph, "Memory", reported && findingsSection(reported, "memory_findings"), [
    ["alloc_space", describeType(graph, "alloc_space")],
    ["peak_space", describeType(graph, "peak_space")],
  ]);
}
