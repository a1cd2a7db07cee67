import type { ReportedCase } from "../model/report";
import { FINDING_LISTS, type FindingList } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatDelta, formatValue } from "../shared/format";
import { change, parameter } from "../ui/address";
import { cssPercent, section } from "../ui/view";
import { isConfirmed } from "./edits";
import { evidence } from "./evidence";

const HEADINGS: Record<FindingList, string> = {
  findings: "From base to head",
  memory_findings: "Where memory changed",
  mode_findings: "Why some runs are slow",
};

const MECHANISMS = { cpu: "CPU", kernel: "kernel", blocked: "blocked", lock: "lock", alloc: "allocation", gc: "GC" };

// A smaller rest would be shown as 0%.
const LEAST_UNEXPLAINED = 0.005;

type Bar = (from: number, to: number, style: string) => HTMLElement;

/** A small change would be invisible from zero, so the axis may start later; bars that it cuts fade out. */
function barsFor(levels: number[]): Bar {
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  const start = low < 0 ? low : Math.max(0, low - 2 * (high - low));
  const place = (value: number) => (Math.max(value, start) - start) / (high - start || 1);
  return (from, to, style) => {
    const [left, right] = [place(Math.min(from, to)), place(Math.max(from, to))];
    const position = `margin-left:${cssPercent(left)};width:${cssPercent(right - left)}`;
    return html(
      "span",
      { class: "track" },
      html("i", { class: from < start ? `${style} cut` : style, style: position }),
    );
  };
}

function cells(label: Child, bar: HTMLElement, figure: string, share?: number): Child {
  return [
    html("span", { class: "what" }, label),
    bar,
    html("b", { class: "figure" }, figure),
    html("span", { class: "figure quiet" }, share !== undefined && `${Math.round(100 * share)}%`.replace("-", "−")),
  ];
}

const keyOf = (list: FindingList, at: number) => `${list.slice(0, list === "findings" ? 1 : 3)}${at}`;

// The first finding is open until the address says otherwise.
function openFindings({ entry }: ReportedCase): Set<string> {
  const first = FINDING_LISTS.find((list) => entry[list].length > 0) ?? "findings";
  return new Set((parameter("open") || keyOf(first, 0)).split("."));
}

function findingRow(reported: ReportedCase, list: FindingList, at: number, bar: HTMLElement): HTMLElement {
  const finding = reported.entry[list][at];
  const { name, place, certainty } = reported.words[list][at];
  const key = keyOf(list, at);
  const label = [
    html("code", { title: finding.function }, name),
    list !== "mode_findings" && html("span", { class: `tag ${finding.certainty}` }, certainty),
    finding.stack.length > 0 && html("span", { class: "tag" }, MECHANISMS[finding.kind]),
    html("small", {}, place),
  ];
  const toggle = (event: Event) => {
    event.preventDefault();
    const open = openFindings(reported);
    if (!open.delete(key)) open.add(key);
    change({ open: [...open].join(".") || "none" }, "replace");
  };
  const figures = cells(label, bar, formatDelta(finding.delta, finding.unit), finding.share);
  return html(
    "details",
    { open: openFindings(reported).has(key) },
    html("summary", { id: `finding-${key}`, class: "step", onclick: toggle }, figures),
    evidence(reported, list, finding),
  );
}

/** A waterfall. The findings that explain the score lead from the base's mean to the head's, through what is unexplained. */
export function findingsSection(reported: ReportedCase, list: FindingList): HTMLElement | false {
  const { entry } = reported;
  const findings = entry[list];
  const unexplained = list === "findings" ? entry.unexplained : null;
  if (findings.length === 0 && unexplained === null) return false;
  const balanced = list === "findings" && entry.base_mean + entry.head_mean > 0;
  const levels = [balanced ? entry.base_mean : 0];
  for (const { delta } of findings) levels.push(levels[levels.length - 1] + delta);
  const bar = barsFor(balanced ? [...levels, entry.head_mean] : levels);
  const unit = findings[0]?.unit ?? "ns/op";
  const step = (...content: Child[]) => html("div", { class: "step" }, content);
  const origin = findings.some(isConfirmed) ? "in the experiments" : "on average";
  const total = (side: string, mean: number) =>
    balanced && step(cells([side, html("small", {}, origin)], bar(0, mean, "total"), formatValue(mean, unit)));
  const rest = (share: number) => {
    const delta = share * (entry.head_mean - entry.base_mean);
    const from = levels[findings.length];
    return step(cells("unexplained", bar(from, from + delta, "rest"), formatDelta(delta, unit), share));
  };
  const rows = findings.map(({ delta }, at) =>
    findingRow(reported, list, at, bar(levels[at], levels[at + 1], delta > 0 ? "more" : "less")),
  );
  const hasRest = unexplained !== null && Math.abs(unexplained) >= LEAST_UNEXPLAINED;
  const isOffset = findings.some(({ share }) => share < 0) || (hasRest && unexplained < 0);
  const isOpen = list !== "mode_findings" && findings.length > 0 && !findings.some(isConfirmed);
  const columns = ["", "", list === "mode_findings" ? "slow − fast" : "cost", "share"];
  return section(
    HEADINGS[list],
    isOpen &&
      html(
        "p",
        { class: "unconfirmed" },
        "No cause is confirmed. These are only suspects and places where the cost shows.",
      ),
    html(
      "div",
      { class: "waterfall" },
      html(
        "div",
        { class: "step headings quiet" },
        columns.map((heading) => html("span", { class: "figure" }, heading)),
      ),
      total("base", entry.base_mean),
      rows,
      hasRest && rest(unexplained),
      total("head", entry.head_mean),
    ),
    isOffset &&
      html(
        "p",
        { class: "guide" },
        "A share is a part of the net change. A negative one runs against it, so the others add up to more than 100%.",
      ),
  );
}
