import { type Report, type ReportedCase, cases } from "../model/report";
import type { Case } from "../model/result";
import { type Child, fill, html } from "../shared/dom";
import { change, linkTo } from "../ui/address";
import { searchBox } from "../ui/controls";
import { type Column, sortableTable } from "../ui/table";
import { type View, cssPercent, section, still, together, wrapped } from "../ui/view";
import { currentCase, fullTitle } from "./current";
import { familyPlots, growthPlot } from "./families";
import { scoreCard } from "./scores";

const VERDICT_ORDER = ["unchanged", "inconclusive", "improved", "regressed", "failed"];
// By how dispensable a column is.
const ROOM_NEEDED = ["", "wide-only", "wide-only", "wider-only", "widest-only", "widest-only"];

/** Of a cell such as "±2.0%", "36% higher" or "4.0× lower", for sorting. */
function sizeOf(cell: string): number {
  const figure = Number.parseFloat(cell.replace("±", "")) || 0;
  return figure * (cell.includes("×") ? 100 : 1) * (cell.endsWith("higher") ? -1 : 1);
}

/** Interval bars on one axis, around a band for the threshold. A change past the axis is an arrow at its edge. */
function intervalBars(threshold: number): (entry: Case) => Child {
  const largest = Math.max(2 * threshold, ...cases.flatMap(({ entry }) => entry.interval ?? []).map(Math.abs));
  const reach = Math.min(largest, 1) || 1;
  const place = (improvement: number) => 0.5 + Math.max(-1, Math.min(1, improvement / reach)) / 2;
  const stretch = (style: string, [low, high]: [number, number]) =>
    html("i", { class: style, style: `left:${cssPercent(place(low))};right:${cssPercent(1 - place(high))}` });
  const beyond = (improvement: number) =>
    improvement > reach ? "beyond better" : improvement < -reach ? "beyond" : "";
  return ({ improvement, interval, verdict }) =>
    improvement !== null &&
    html(
      "span",
      { class: `interval ${verdict ?? ""}`, "aria-hidden": "true" },
      stretch("band", [-threshold, threshold]),
      interval && stretch("span", interval),
      stretch(`estimate ${beyond(improvement)}`, [improvement, improvement]),
    );
}

function columnsOf(report: Report): Column<ReportedCase>[] {
  const keys: Record<string, ((row: ReportedCase) => number) | undefined> = {
    base: ({ entry }) => entry.base?.median ?? 0,
    head: ({ entry }) => entry.head?.median ?? 0,
    score: ({ entry }) => entry.head?.median ?? 0,
    change: ({ entry }) => -(entry.improvement ?? 0),
    interval: ({ entry }) => (entry.interval ? entry.interval[1] - entry.interval[0] : 0),
    verdict: ({ entry }) => VERDICT_ORDER.indexOf(entry.verdict ?? ""),
  };
  const bars = intervalBars(report.result.threshold);
  const parameters = report.columns.find(({ heading }) => heading === "parameters");
  const shown = report.columns.filter((column) => column !== parameters);
  return shown.flatMap(({ heading, isFigure, dispensable, cells }): Column<ReportedCase>[] => {
    const text = ({ index }: ReportedCase) => cells[index];
    const yields = heading === "head" ? "wide-only" : ROOM_NEEDED[dispensable];
    const style = `${isFigure ? "figure" : ""} ${yields}`;
    const key = keys[heading] ?? (isFigure ? (row: ReportedCase) => sizeOf(text(row)) : text);
    const column = { heading, style, cell: text, key };
    if (heading === "benchmark") {
      const cell = (row: ReportedCase) => [
        html("button", { class: "link", onclick: () => choose(row) }, text(row)),
        html("small", {}, parameters?.cells[row.index]),
      ];
      return [{ ...column, style: "name", cell, key: fullTitle }];
    }
    if (heading === "verdict") return [{ ...column, cell: (row) => html("span", { class: text(row) }, text(row)) }];
    if (heading !== "interval") return [column];
    return [column, { heading: "worse · better", style: "centred wider-only", cell: ({ entry }) => bars(entry) }];
  });
}

function choose({ index }: ReportedCase): void {
  change({ case: index });
  document.getElementById("chosen")?.scrollIntoView({ block: "nearest" });
}

function chosenCase(): View {
  const element = html("div", { id: "chosen" });
  let shown: ReportedCase | undefined;
  return {
    content: element,
    follows: ["case"],
    update() {
      const reported = currentCase();
      if (!reported || reported === shown) return;
      shown = reported;
      const why = html("a", { class: "action", href: linkTo({ case: reported.index }) }, "Why it changed →");
      fill(
        element,
        scoreCard(reported),
        reported.entry.findings.length > 0 && why,
        html("div", { class: "plots" }, familyPlots(reported)),
      );
    },
  };
}

export function casesView(report: Report): View {
  const { growth } = report.result;
  const table = sortableTable({
    columns: columnsOf(report),
    rows: cases,
    text: (row) => `${fullTitle(row)} ${row.entry.verdict ?? ""}`,
    current: currentCase,
    firstSort: cases.length > 20 ? "verdict" : "",
    pageSize: 250,
  });
  return together(
    wrapped("title", together(still(html("h1", {}, "Cases")), searchBox("Filter"))),
    wrapped("listing", table),
    still(cases.some(({ entry }) => entry.verdict) && html("p", { class: "guide" }, "A positive change is better.")),
    chosenCase(),
    still(growth.length > 0 && section("Scaling", html("div", { class: "plots" }, growth.map(growthPlot)))),
  );
}
