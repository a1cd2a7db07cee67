import type { ReportedCase } from "../model/report";
import { type Case, SIDES, type Scores, type SideName } from "../model/result";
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

/** The median, or that of each mode: between two modes, a median is a score that no run had. */
function levelsOf(scores: Scores | null): number[] {
  if (scores && scores.modes.length > 1) return scores.modes.map(({ median }) => median);
  return scores?.median == null ? [] : [scores.median];
}

const hasModes = (entry: Case) => SIDES.some((side) => levelsOf(entry[side]).length > 1);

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
      xLabel: `${noun}s in order; a line is ${hasModes(entry) ? "a mode" : "a median"}`,
      xTicks: ticksFor(ends, false)
        .filter((x) => Number.isInteger(x) && x >= ends[0] && x <= ends[1])
        .map((x) => [x, String(x)]),
      series: SIDES.map((side) => ({
        side,
        dots: runsOf(entry, side),
        lines: levelsOf(entry[side]).map((y) => ends.map((x) => ({ x, y }))),
      })),
    })
  );
}

export function scoreCard(reported: ReportedCase): HTMLElement | false {
  const { entry, words } = reported;
  const scores = SIDES.flatMap((side) => {
    const status = entry[side]?.status ?? "ok";
    const levels = levelsOf(entry[side]).map((level) => formatValue(level, entry.unit));
    const text = status === "ok" ? levels.join(" or ") : status.replace("timeout", "timed out");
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
        html("div", { class: hasModes(entry) ? "scores modes" : "scores" }, scores),
        html("p", { class: `verdict ${entry.verdict ?? ""}` }, words.verdict),
        words.memory !== "" && html("p", { class: "telling" }, words.memory.replaceAll("->", "→")),
        html(
          "p",
          { class: "quiet" },
          [entry.interval && "a 99% confidence interval", words.scoring].filter(Boolean).join("; "),
        ),
        words.usage !== "" && html("p", { class: "quiet" }, words.usage.replaceAll("->", "→")),
        bullets(words.notes, "quiet"),
      ),
      runsPlot(entry),
    )
  );
}
