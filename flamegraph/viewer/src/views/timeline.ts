import { chooseSide, explorer, toolbar, withStacks } from "../flame/explorer";
import { chooseFilter } from "../flame/filter";
import type { Graph } from "../model/report";
import type { Stacks, Thread } from "../model/unpack";
import { weigh } from "../model/weights";
import { html } from "../shared/dom";
import { formatDuration } from "../shared/format";
import { change, parameter } from "../ui/address";
import { tickLabel, ticksFor } from "../ui/plots";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { type View, clearedContext, cssPercent, legend, onWidth, still, together } from "../ui/view";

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

function selectRange([from, to]: Range): void {
  const inMilliseconds = (time: number) => Number((time / NS_PER_MS).toFixed(3));
  change({ from: inMilliseconds(Math.min(from, to)), to: inMilliseconds(Math.max(from, to)) });
}

const clearRange = () => change({ from: "", to: "" });

/** The threads' lanes, across which a drag selects a range. */
function lanes(stacks: Stacks, threads: Thread[], length: number, range: Range): HTMLElement {
  const selection = html("div", { class: "selection" });
  const show = ([from, to]: Range) => {
    selection.style.left = cssPercent(Math.min(from, to) / length);
    selection.style.width = cssPercent(Math.abs(to - from) / length);
    selection.hidden = from === 0 && to === length;
  };
  show(range);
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
        show(range);
      },
      onpointerup(event: PointerEvent) {
        if (anchor !== undefined && Math.abs(timeAt(event) - anchor) > length / 300)
          selectRange([anchor, timeAt(event)]);
        else clearRange();
      },
    },
    threads.map((thread) => lane(stacks, thread, length)),
    selection,
  );
  const names = threads.map(({ name }, at) => html("div", { class: "lane", title: name }, `${at + 1} ${name}`));
  // A label stands to the right of its tick, so the last stretch has none.
  const ticks = ticksFor([0, 0.8 * length], false)
    .filter((time) => time <= 0.8 * length)
    .map((time) => html("span", { style: `left:${cssPercent(time / length)}` }, tickLabel(time, "ns")));
  return html(
    "div",
    { class: "timeline" },
    html("span"),
    html("div", { class: "axis" }, ticks),
    html("div", {}, names),
    tracks,
  );
}

/** The same selection, for the keyboard. */
function rangeInputs(range: Range, length: number): HTMLElement {
  const inputs = range.map((time, end) =>
    html("input", {
      id: `range-${end}`,
      type: "number",
      min: 0,
      step: "any",
      value: Number((time / NS_PER_MS).toFixed(3)),
      "aria-label": end === 0 ? "From, in milliseconds" : "To, in milliseconds",
      onchange: () => selectRange([Number(inputs[0].value) * NS_PER_MS, Number(inputs[1].value) * NS_PER_MS]),
    }),
  );
  const partial = range[0] > 0 || range[1] < length;
  const clear = partial && html("button", { class: "link", onclick: clearRange }, "Whole run");
  return html(
    "span",
    { class: "range" },
    "Drag to select, or enter",
    html("span", {}, inputs[0], " to ", inputs[1], " ms"),
    clear,
  );
}

export function timelineView(graph: Graph): View {
  return withStacks(graph, (stacks) => {
    const { side, control } = chooseSide(stacks, ["head", "base"]);
    const threads = stacks[side === "base" ? "base" : "head"]?.threads ?? [];
    // Both sides share one axis, so that switching between them shows the difference.
    const length = [...(stacks.base?.threads ?? []), ...(stacks.head?.threads ?? [])]
      .flatMap((thread) => thread.spans)
      .reduce((last, [, end]) => Math.max(last, end), 1);
    const bound = (name: string) => Math.max(0, Math.min(length, Number(parameter(name)) * NS_PER_MS));
    const range: Range = [bound("from") || 0, bound("to") || length];
    const samples = chooseFilter(stacks);
    const keys = legend(Object.values(LOOKS).map(({ color, meaning }) => [color, meaning]));
    return together(
      still(
        html("div", { class: "title" }, html("h1", {}, "The threads of one profiled run"), control),
        lanes(stacks, threads, length, range),
        html("p", { class: "guide" }, keys, rangeInputs(range, length)),
      ),
      toolbar(samples.control),
      explorer(weigh(stacks, { type: 0, ...samples.filter, range }), side),
    );
  });
}
