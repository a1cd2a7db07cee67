// Locks and memory: two measures of one profile, beside each other.
import { type SideChoice, chooseSide, folding, guide, measureOf, toolbar, treeOf, withStacks } from "../flame/explorer";
import { chooseFilter } from "../flame/filter";
import { Pane } from "../flame/pane";
import { type Searched, searchBar } from "../flame/search";
import { type Graph, cases } from "../model/report";
import { weigh } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { formatCount, formatDuration } from "../shared/format";
import { type Column, plainTable } from "../ui/table";
import { type View, still, together, wrapped } from "../ui/view";
import { causeSections } from "./edits";
import { findingsSection } from "./findings";
import { describeType } from "./graphs";

const MOST_LOCKS = 20;

function pairView(
  graph: Graph,
  heading: string,
  summary: (side: SideChoice) => Child,
  titles: [type: string, title: string][],
): View {
  return withStacks(graph, (stacks) => {
    const sides = chooseSide(stacks, ["diff", "base", "head"]);
    const measure = measureOf(sides.side);
    const samples = chooseFilter(stacks);
    const searched: Searched[] = [];
    const panes = titles.map(([name, title], at) => {
      const type = stacks.types.findIndex((candidate) => candidate.name === name);
      if (type < 0) {
        const missing = html("p", { class: "quiet" }, "The profiler that ran does not record this.");
        return still(html("div", { class: "pane" }, html("h3", {}, title), missing));
      }
      const weights = weigh(stacks, { type, ...samples.filter });
      const shown = { title, weights, measure, zoom: at === 0 ? "zoom" : "second-zoom" };
      searched.push(shown);
      return new Pane({ ...shown, id: name, root: treeOf(weights) });
    });
    return together(
      still(html("div", { class: "title" }, html("h1", {}, heading), sides.control), summary(sides.side)),
      toolbar(samples.control),
      guide(stacks, measure),
      searchBar(searched, folding()),
      wrapped("pair", together(...panes)),
    );
  });
}

function lockTable(graph: Graph, shown: SideChoice): Child {
  const locks = (cases[graph.case]?.entry.profiles ?? [])
    .filter(({ side }) => shown === "diff" || (side || "head") === shown)
    .flatMap(({ side, locks }) => locks.map((lock) => ({ side, ...lock })))
    .sort((left, right) => right.total_wait_ns - left.total_wait_ns);
  const columns: Column<(typeof locks)[number]>[] = [
    { heading: "lock", style: "name", cell: (lock) => html("code", {}, lock.name) },
    { heading: "type", style: "wide-only", cell: (lock) => lock.type },
    { heading: "side", cell: (lock) => lock.side },
    { heading: "waits", style: "figure", cell: (lock) => formatCount(lock.waits) },
    { heading: "waited per run", style: "figure", cell: (lock) => formatDuration(lock.total_wait_ns) },
    { heading: "longest wait", style: "figure wide-only", cell: (lock) => formatDuration(lock.longest_wait_ns) },
  ];
  const wanted = columns.filter(({ heading }) => heading !== "side" || shown === "diff");
  return [
    locks.length > 0 && plainTable(wanted, locks.slice(0, MOST_LOCKS)),
    locks.length > MOST_LOCKS &&
      html("p", { class: "quiet" }, `And ${locks.length - MOST_LOCKS} more, with less waiting.`),
  ];
}

export function locksView(graph: Graph): View {
  return pairView(graph, describeType(graph, "wait"), (side) => lockTable(graph, side), [
    ["wait", "Who waited"],
    ["held", "Who held the lock"],
  ]);
}

export function memoryView(graph: Graph): View {
  const reported = cases[graph.case];
  const summary = () =>
    reported && [causeSections(reported, "memory_findings"), findingsSection(reported, "memory_findings")];
  return pairView(graph, "Memory", summary, [
    ["alloc_space", describeType(graph, "alloc_space")],
    ["peak_space", describeType(graph, "peak_space")],
  ]);
}
