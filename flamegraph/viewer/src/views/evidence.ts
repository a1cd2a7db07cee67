// What a finding opens to.
import { type ReportedCase, graphsOf } from "../model/report";
import type { Finding, FindingList, HotLine } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatDelta, formatValue } from "../shared/format";
import { linkTo } from "../ui/address";
import { plainTable } from "../ui/table";
import { bullets } from "../ui/view";

function hunk(cause: NonNullable<Finding["cause"]>): Child {
  const styles: Record<string, string | undefined> = { "+": "added", "-": "removed", "@": "quiet" };
  const lines = cause.hunk.replace(/\n$/, "").split(/\r?\n/);
  const commit = cause.commit
    ? [html("code", {}, cause.commit.slice(0, 7)), cause.subject && ` “${cause.subject}”`]
    : "not committed";
  return [
    html("h3", {}, "The edit"),
    html(
      "div",
      { class: "source" },
      html(
        "header",
        {},
        html("code", {}, cause.file + (cause.line > 0 ? `:${cause.line}` : "")),
        html("span", {}, commit),
      ),
      cause.hunk !== "" &&
        html(
          "pre",
          { tabindex: 0 },
          lines.map((line) => html("span", { class: styles[line.charAt(0)] }, `${line}\n`)),
        ),
    ),
  ];
}

/** A line that is on both sides is one row, although its number may have moved. */
function hotLines(finding: Finding): Child {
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
          { heading: "base", style: "figure", cell: (row) => cost(row.base) },
          { heading: "head", style: "figure", cell: (row) => html("b", {}, cost(row.head)) },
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
  const kinds = graphsOf(index).map((graph) => graph.kind);
  const isMemory = list === "memory_findings";
  const waits = finding.kind === "blocked" || finding.kind === "lock";
  const kind = [isMemory ? "alloc" : waits ? "wall" : "cpu", ...kinds].find((wanted) => kinds.includes(wanted));
  const type = kind === "wall" ? "elapsed" : isMemory && finding.unit === "bytes" ? "peak_space" : "";
  const inGraph = finding.function.startsWith("[") ? "" : finding.function;
  const href = linkTo({ view: "graphs", case: index, kind, type, function: inGraph });
  return kind && html("a", { class: "action", href }, "Show in the flame graph →");
}

export function evidence(reported: ReportedCase, list: FindingList, finding: Finding): HTMLElement {
  const [low, high] = finding.interval.map((end) => formatDelta(end, finding.unit));
  const sureness = low !== high && html("p", { class: "quiet" }, `Allowing for noise, its part is ${low} to ${high}.`);
  const steps = finding.stack.map((name) => html("li", { title: name }, html("code", {}, name)));
  return html(
    "div",
    { class: "evidence" },
    bullets(finding.evidence),
    sureness,
    finding.cause && hunk(finding.cause),
    hotLines(finding),
    steps.length > 0 && [html("h3", {}, "Call path"), html("ol", { class: "path" }, steps)],
    graphLink(reported, list, finding),
  );
}
