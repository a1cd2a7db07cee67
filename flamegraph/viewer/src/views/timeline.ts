import { chooseSide, explorer, toolbar, withStacks } from "../flame/explorer";
import { chooseFilter } from "../flame/filter";
import type { Graph } from "../model/report";
import type { Stacks, Thread } from "../model/unpack";
import { wantedLabels, weigh } from "../model/weights";
import { html } from "../shared/dom";
import { formatDuration } from "../shared/format";
import { change, parameter } from "../ui/address";
import { tickLabel, ticksFor } from "../ui/plots";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import {
  type View,
  clearedContext,
  cssPercent,
  legend,
  onWidth,
  rebuiltOn,
  still,
  together,
  wrapped,
} from "../ui/view";

type Range = [from: number, to: number];

const LANE = 18;
const NS_PER_MS = 1e6;
// The states differ in height as well as in colour.
const LOOKS = {
  running: { color: "#f5a65b", height: LANE, meaning: "running" },
  lock: { color: "#8f5fe8", height: 12, meaning: "waiting for a lock" },
  blocked: { color: "#9fb3c8", height: 5, meaning: "blocked" },
};

const stateOf = (stacks: Stacks, labels: number) => stacks.labels[labels].get("state") ?? "running";

function lane(stacks: Stacks, thread: Thread, length: number): HTMLElement {
  const canvas = html("canvas", {
    onpointerleave: hideTooltip,
    onpointermove(event: PointerEvent) {
      const time = (event.offsetX / canvas.clientWidth) * length;
      const span = thread.spans.find(([start, end]) => time >= start && time < end);
      if (!span) return hideTooltip();
      const [start, end, node, labels] = span;
      const where = html("code", {}, stacks.functions[stacks.func[node]].label);
      showTooltip(event, [where, html("b", {}, `${stateOf(stacks, labels)}, ${formatDuration(end - start)}`)]);
    },
  });
  const element = html("div", { class: "lane" }, canvas);
  onWidth(element, (width) => {
    const context = clearedContext(canvas, width, LANE);
    for (const [start, end, , labels] of thread.spans) {
      const state = stateOf(stacks, labels);
      const { color, height } = state === "running" || state === "lock" ? LOOKS[state] : LOOKS.blocked;
      const left = Math.floor((start / length) * width);
      context.fillStyle = color;
      context.fillRect(left, (LANE - height) / 2, Math.max(1, Math.round((end / length) * width) - left), height);
    }
  });
  return element;
}

const inMilliseconds = (time: number) => Number((time / NS_PER_MS).toFixed(3));

function rangeWithin(length: number): Range {
  const bound = (name: string) => Math.max(0, Math.min(length, Number(parameter(name)) * NS_PER_MS));
  return [bound("from") || 0, bound("to") || length];
}

const clearRange = () => change({ from: "", to: "" });

/** The threads' lanes, each with its number, across which a drag selects a range. */
function lanes(stacks: Stacks, threads: [number, Thread][], length: number): View {
  const selection = html("div", { class: "selection" });
  const show = ([from, to]: Range) => {
    selection.style.left = cssPercent(Math.min(from, to) / length);
    selection.style.width = cssPercent(Math.abs(to - from) / length);
    selection.hidden = from === 0 && to === length;
  };
  const update = () => show(rangeWithin(length));
  const timeAt = ({ clientX }: PointerEvent) => {
    const { left, width } = tracks.getBoundingClientRect();
    return length * Math.max(0, Math.min(1, (clientX - left) / width));
  };
  let anchor: number | undefined;
  const tracks: HTMLElement = html(
    "div",
    {
      class: "tracks",
      onpointerdown(event: PointerEvent) {
        anchor = timeAt(event);
        tracks.setPointerCapture(event.pointerId);
      },
      onpointermove: (event: PointerEvent) => anchor !== undefined && show([anchor, timeAt(event)]),
      onlostpointercapture() {
        anchor = undefined;
        update();
      },
      onpointerup(event: PointerEvent) {
        const [from, to] = [anchor ?? timeAt(event), timeAt(event)].sort((left, right) => left - right);
        if (to - from > length / 300) change({ from: inMilliseconds(from), to: inMilliseconds(to) });
        else clearRange();
      },
    },
    threads.map(([, thread]) => lane(stacks, thread, length)),
    selection,
  );
  const names = threads.map(([at, { name }]) => html("div", { class: "lane", title: name }, `${at + 1} ${name}`));
  // A label stands to the right of its tick, so the last stretch has none.
  const ticks = ticksFor([0, 0.8 * length], false)
    .filter((time) => time <= 0.8 * length)
    .map((time) => html("span", { style: `left:${cssPercent(time / length)}` }, tickLabel(time, "ns")));
  const content = html(
    "div",
    { id: "lanes", class: "timeline keeps-scroll" },
    html("div", { class: "corner" }),
    html("div", { class: "axis" }, ticks),
    html("div", {}, names),
    tracks,
  );
  return { content, follows: ["from", "to"], update };
}

/** The same selection, for the keyboard. */
function rangeInputs(length: number): View {
  const input = (name: "from" | "to", label: string) =>
    html("input", {
      id: name,
      type: "number",
      min: 0,
      step: "any",
      "aria-label": `${label}, in milliseconds`,
      onchange() {
        const range = { from: inputs[0].value, to: inputs[1].value };
        // What was typed stands. The other end gives way, since it is often typed next.
        change(Number(range.from) < Number(range.to) ? range : { from: "", to: "", [name]: range[name] });
      },
    });
  const inputs: HTMLInputElement[] = [input("from", "From"), input("to", "To")];
  const clear = html("button", { class: "link", onclick: clearRange }, "Whole run");
  const fields = html("span", {}, inputs[0], " to ", inputs[1], " ms");
  return {
    content: html("span", { class: "range" }, clear, "Drag to select, or enter", fields),
    follows: ["from", "to"],
    update() {
      const range = rangeWithin(length);
      for (const [end, time] of range.entries()) inputs[end].value = String(inMilliseconds(time));
      clear.hidden = range[0] === 0 && range[1] === length;
    },
  };
}

export function timelineView(graph: Graph): View {
  return withStacks(graph, (stacks) => {
    const { side, control } = chooseSide(stacks, ["head", "base"]);
    // Both sides share one axis, so that switching between them shows the difference.
    const length = [...(stacks.base?.threads ?? []), ...(stacks.head?.threads ?? [])]
      .flatMap((thread) => thread.spans)
      .reduce((last, [, end]) => Math.max(last, end), 1);
    const samples = chooseFilter(stacks);
    const wanted = wantedLabels(stacks, samples.filter);
    const threads = [...(stacks[side === "base" ? "base" : "head"]?.threads ?? []).entries()].filter(([, { spans }]) =>
      spans.some(([, , , labels]) => wanted[labels]),
    );
    const keys = legend(Object.values(LOOKS).map(({ color, meaning }) => [color, meaning]));
    return together(
      still(html("div", { class: "title" }, html("h1", {}, "The threads of one profiled run"), control)),
      lanes(stacks, threads, length),
      wrapped("guide", together(still(keys), rangeInputs(length))),
      toolbar(samples.control),
      rebuiltOn(["from", "to"], () =>
        explorer(weigh(stacks, { type: 0, ...samples.filter, range: rangeWithin(length) }), side),
      ),
    );
  });
}
