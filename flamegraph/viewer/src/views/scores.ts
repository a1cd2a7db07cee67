import type { ReportedCase } from "../model/report";
import { type Case, SIDES, type SideName } from "../model/result";
import { html } from "../shared/dom";
import { formatValue } from "../shared/format";
import { type Point, scatterPlot, ticksFor } from "../ui/plots";
import { bullets } from "../ui/view";
import { fullTitle } from "./current";

function runsOf(entry: Case, side: SideName): Point[] {
  const scores = entry[side];
  return (scores?.samples ?? []).map((y, at) => ({
    x: (scores?.order[at] ?? at) + 1,
    y,
    note: scores?.outliers.includes(at) ? " (an outlier; it counts like any other)" : "",
  }));
}

/** Every run as a dot, in the order of running, so that drift and modes show. */
function runsPlot(entry: Case): HTMLElement | false {
  const places = [...new Set(SIDES.flatMap((side) => runsOf(entry, side).map(({ x }) => x)))].sort((a, b) => a - b);
  const ends = [places[0], places[places.length - 1]];
  const noun = SIDES.some((side) => entry[side]?.within_process) ? "repetition" : "run";
  return (
    places.length > 1 &&
    scatterPlot({
      title: `Every ${noun}`,
      unit: entry.unit,
      xLabel: `${noun}s in order; a line is a median`,
      xTicks: ticksFor(ends, false)
        .filter((x) => Number.isInteger(x) && x >= ends[0] && x <= ends[1])
        .map((x) => [x, String(x)]),
      series: SIDES.map((side) => ({
        side,
        dots: runsOf(entry, side),
        line: ends.map((x) => ({ x, y: entry[side]?.median ?? 0 })),
      })),
    })
  );
}

export function scoreCard(reported: ReportedCase): HTMLElement | false {
  const { entry, words } = reported;
  const scores = SIDES.flatMap((side) => {
    const { status, median } = entry[side] ?? { status: "ok", median: null };
    const text = status !== "ok" ? status : median !== null && formatValue(median, entry.unit);
    return text ? html("div", {}, entry.base && html("small", {}, side), html("strong", {}, text)) : [];
  });
  return (
    scores.length > 0 &&
    html(
      "div",
      { class: "card" },
      html(
        "div",
        {},
        html("h2", {}, fullTitle(reported)),
        html("div", { class: "scores" }, scores),
        html("p", { class: `verdict ${entry.verdict ?? ""}` }, words.verdict),
        words.usage !== "" && html("p", { class: "quiet" }, words.usage.replaceAll("->", "→")),
        bullets(words.notes, "quiet"),
      ),
      runsPlot(entry),
    )
  );
}
