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

// In place of the infinite factor between zero and another score.
const ENDLESS = 1e3;

/** How much worse the head is, as the logarithm of a factor: a time and a throughput then compare. */
function worsening({ better, base }: Case, improvement: number): number {
  if (base?.median === 0) return -Math.sign(improvement) * ENDLESS;
  const factor = better === "lower" ? 1 - improvement : 1 / Math.max(0, 1 + improvement);
  return Math.max(-ENDLESS, Math.min(ENDLESS, Math.log(Math.max(0, factor))));
}

const worseningsOf = (entry: Case) => (entry.interval ?? []).map((end) => worsening(entry, end)).sort((a, b) => a - b);

/** Interval bars on one axis, around a band for the threshold. A change past the axis is an arrow at its edge. */
function intervalBars(threshold: number): (entry: Case) => Child {
  const largest = Math.max(2 * threshold, ...cases.flatMap(({ entry }) => worseningsOf(entry)).map(Math.abs));
  const reach = Math.min(largest, Math.LN2) || 1;
  const place = (worse: number) => 0.5 + Math.max(-1, Math.min(1, worse / reach)) / 2;
  const stretch = (style: string, [low, high]: number[]) =>
    html("i", { class: style, style: `left:${cssPercent(place(low))};right:${cssPercent(1 - place(high))}` });
  return (entry) => {
    if (entry.improvement === null) return false;
    const worse = worsening(entry, entry.improvement);
    return html(
      "span",
      { class: `interval ${entry.verdict ?? ""}`, "aria-hidden": "true" },
      stretch("band", [-threshold, threshold]),
      entry.interval && stretch("span", worseningsOf(entry)),
      stretch(`estimate ${worse > reach ? "beyond worse" : worse < -reach ? "beyond" : ""}`, [worse, worse]),
    );
  };
}

function columnsOf(report: Report): Column<ReportedCase>[] {
  const keys: Record<string, ((row: ReportedCase) => number) | undefined> = {
    base: ({ entry }) => entry.base?.median ?? 0,
    head: ({ entry }) => entry.head?.median ?? 0,
    score: ({ entry }) => entry.head?.median ?? 0,
    change: ({ entry }) => worsening(entry, entry.improvement ?? 0),
    interval: ({ entry }) => (entry.interval ? worseningsOf(entry).reduce((low, high) => high - low) : 0),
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
    if (heading === "verdict")
      return [{ ...column, cell: (row) => html("span", { class: row.entry.verdict ?? "" }, text(row)) }];
    if (heading !== "interval") return [column];
    return [column, { heading: "better · worse", style: "centred wider-only", cell: ({ entry }) => bars(entry) }];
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
  const labels = report.columns.filter((column) => !column.isFigure);
  const table = sortableTable({
    columns: columnsOf(report),
    rows: report.rows.map((index) => cases[index]),
    text: (row) => [fullTitle(row), ...labels.map(({ cells }) => cells[row.index])].join(" "),
    current: currentCase,
    firstSort: "",
    pageSize: 250,
  });
  return together(
    wrapped("title", together(still(html("h1", {}, "Cases")), searchBox("Filter"))),
    wrapped("listing", table),
    still(
      cases.some(({ entry }) => entry.verdict) &&
        html(
          "p",
          { class: "guide" },
          "A positive change is worse. All the intervals hold together with 99% confidence.",
        ),
    ),
    chosenCase(),
    still(growth.length > 0 && section("Scaling", html("div", { class: "plots" }, growth.map(growthPlot)))),
  );
}
