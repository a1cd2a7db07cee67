import { chooseSide, explorer, toolbar, withStacks } from "../flame/explorer";
import { chooseFilter } from "../flame/filter";
import type { Graph } from "../model/report";
import { weigh } from "../model/weights";
import { html } from "../shared/dom";
import { choice, parameter } from "../ui/address";
import { buttons, menu } from "../ui/controls";
import { type View, still, together } from "../ui/view";

const KIND_LABELS: Record<string, string | undefined> = { cpu: "CPU", wall: "Wall", lock: "Lock", alloc: "Alloc" };

const TYPE_LABELS: Record<string, string | undefined> = {
  cpu: "CPU time",
  wall: "Time of all threads",
  elapsed: "Time that held the run up",
  wait: "Time waited for locks",
  waits: "Waits for locks",
  held: "Time that holders made others wait",
  alloc_space: "Bytes allocated",
  alloc_objects: "Allocations",
  peak_space: "Live at the peak",
  inuse_space: "Live at the end",
  mmap_space: "Bytes mapped",
};

/** "CPU time per run". Memory that is live at one moment is not per anything. */
export function describeType(graph: Graph, type: string): string {
  const isLive = type === "peak_space" || type === "inuse_space";
  return (TYPE_LABELS[type] ?? type) + (graph.per === "" || isLive ? "" : ` per ${graph.per}`);
}

const COMPARISONS = [
  ["", "All runs"],
  ["modes", "Slow against fast"],
] as const;

export function graphsView(all: Graph[]): View {
  const hasModes = all.some((graph) => graph.modes);
  const graphs = all.filter((graph) => graph.modes === (hasModes && parameter("runs") === "modes"));
  const kinds = graphs.map((graph) => graph.kind);
  const graph = graphs[kinds.indexOf(choice("kind", kinds))];
  return withStacks(graph, (stacks) => {
    const types = stacks.types.map((type) => type.name);
    const type = choice("type", types) ?? "samples";
    const sides = chooseSide(stacks, ["diff", "both", "base", "head"]);
    const samples = chooseFilter(stacks);
    const kindOptions = kinds.map((kind) => [kind, KIND_LABELS[kind] ?? kind] as const);
    const typeOptions = types.map((name) => [name, TYPE_LABELS[name] ?? name] as const);
    const heading = html("h1", {}, graph.per === "" ? document.title : describeType(graph, type));
    return together(
      still(
        html("div", { class: "title" }, heading, buttons("kind", "Profile", kindOptions, { type: "" }), sides.control),
      ),
      toolbar(hasModes && buttons("runs", "Runs", COMPARISONS), menu("type", "Measure", typeOptions), samples.control),
      explorer(weigh(stacks, { type: types.indexOf(type), ...samples.filter }), sides.side),
    );
  });
}
