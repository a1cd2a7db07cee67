// What a finding opens to.
import { type ReportedCase, graphsOf } from "../model/report";
import { type Finding, type FindingList, type HotLine, sideNames } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatDelta, formatValue } from "../shared/format";
import { linkTo } from "../ui/address";
import { plainTable } from "../ui/table";
import { bullets } from "../ui/view";
import { isConfirmed, wholeEdit } from "./edits";

const SUSPECTED = "Profiles point to this edit, but no experiment has shown that it is the cause. It may not be.";
const LOCATION = "This is only where the cost shows. The cause may lie elsewhere.";

/** A confirmed edit has a section of its own. */
function unconfirmedEdit(finding: Finding): Child {
  if (finding.certainty === "location") return html("p", { class: "quiet" }, LOCATION);
  return [html("h3", {}, "A suspect, not confirmed"), html("p", { class: "quiet" }, SUSPECTED), wholeEdit(finding)];
}

/** A line that is on both sides is one row, although its number may have moved. */
function hotLines(finding: Finding, list: FindingList): Child {
  const names = sideNames(list === "mode_findings");
  const rows: { line: HotLine; base?: number; head?: number }[] = finding.head_lines.map((line) => ({
    line,
    head: line.cost,
  }));
  for (const line of finding.base_lines) {
    const isSame = (other: HotLine) =>
      other.file === line.file && (line.text ? other.text === line.text : other.line === line.line);
    const same = rows.find((row) => row.base === undefined && isSame(row.line));
    if (same) same.base = line.cost;
    else rows.push({ line, base: line.cost });
  }
  rows.sort((left, right) => left.line.file.localeCompare(right.line.file) || left.line.line - right.line.line);
  const cost = (value: number | undefined) => (value ? formatValue(value, finding.unit) : "–");
  const place = ({ file, line }: HotLine) => html("span", { title: file }, `${file.replace(/.*\//, "")}:${line}`);
  return (
    rows.length > 0 && [
      html("h3", {}, "Cost by line"),
      plainTable(
        [
          { heading: names.base, style: "figure", cell: (row) => cost(row.base) },
          { heading: names.head, style: "figure", cell: (row) => html("b", {}, cost(row.head)) },
          { heading: "line", style: "quiet", cell: (row) => place(row.line) },
          { heading: "source", style: "line", cell: (row) => html("code", {}, row.line.text.trim()) },
        ],
        rows,
      ),
    ]
  );
}

/** To the profile that shows the finding's mechanism best. */
function graphLink({ index }: ReportedCase, list: FindingList, finding: Finding): Child {
  const areModes = list === "mode_findings";
  const kinds = graphsOf(index).flatMap((graph) => (graph.modes === areModes ? graph.kind : []));
  const isMemory = list === "memory_findings";
  const waits = finding.kind === "blocked" || finding.kind === "lock";
  const kind = [isMemory ? "alloc" : waits ? "wall" : "cpu", ...kinds].find((wanted) => kinds.includes(wanted));
  const type = kind === "wall" ? "elapsed" : isMemory && finding.unit === "bytes" ? "peak_space" : "";
  // An edit may be to a macro, a type or a file, which no stack holds.
  const inGraph = !finding.function.startsWith("[") && finding.stack.includes(finding.function) ? finding.function : "";
  const href = linkTo({ view: "graphs", case: index, runs: areModes ? "modes" : "", kind, type, function: inGraph });
  return kind && html("a", { class: "action", href }, "Show in the flame graph →");
}

export function evidence(reported: ReportedCase, list: FindingList, finding: Finding): HTMLElement {
  const [low, high] = finding.interval.map((end) => formatDelta(end, finding.unit));
  const sureness = low !== high && html("p", { class: "quiet" }, `Its part is ${low} to ${high}, with 99% confidence.`);
  const steps = finding.stack.map((name) => html("li", { title: name }, html("code", {}, name)));
  return html(
    "div",
    { class: "evidence" },
    !isConfirmed(finding) && bullets(finding.evidence, "sentences"),
    sureness,
    !isConfirmed(finding) && list !== "mode_findings" && unconfirmedEdit(finding),
    hotLines(finding, list),
    steps.length > 0 && [html("h3", {}, "Call path"), html("ol", { class: "path" }, steps)],
    graphLink(reported, list, finding),
  );
}
