// The edits behind findings. Only one that an experiment confirmed is called a cause.
import { type ReportedCase, page } from "../model/report";
import type { Experiment, Finding, FindingList, Hunk } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatDelta, formatValue } from "../shared/format";
import { copyButton } from "../ui/copy";
import { plainTable } from "../ui/table";
import { bullets, section } from "../ui/view";

const LINE_STYLES: Record<string, string | undefined> = { "+": "added", "-": "removed", "@": "quiet", "\\": "quiet" };

const OUTCOMES: Record<Experiment["outcome"], [style: string, words: string]> = {
  as_base: ["telling", "like the base"],
  as_head: ["", "like the head"],
  between: ["telling", "between the two"],
  unclear: ["quiet", "too noisy to tell"],
  unusable: ["quiet", "unusable"],
};

export const isConfirmed = (finding: Finding) => finding.certainty === "confirmed";

const placeOf = ({ file, line }: Hunk) => file + (line > 0 ? `:${line}` : "");

function hunkBlock(hunk: Hunk): Child {
  const lines = hunk.hunk.replace(/\r?\n$/, "").split(/\r?\n/);
  const commit = hunk.commit
    ? [html("code", {}, hunk.commit.slice(0, 7)), hunk.subject && ` “${hunk.subject}”`]
    : page.report?.result.sides.some((side) => side.uncommitted) && "not committed";
  return [
    html("header", {}, html("code", {}, placeOf(hunk)), html("span", {}, commit)),
    hunk.hunk !== "" &&
      html(
        "pre",
        { tabindex: 0 },
        lines.map((line) => html("span", { class: LINE_STYLES[line.charAt(0)] }, `${line}\n`)),
      ),
  ];
}

function patchActions(patch: string): Child {
  // Bytes that are not UTF-8 did not survive the way into the page, and git would refuse the rest.
  if (patch.includes("\ufffd")) return html("footer", {}, "To undo it, apply undo.patch of the run folder.");
  const text = html("pre", { class: "patch", hidden: true }, patch);
  const href = `data:text/x-patch;charset=utf-8,${encodeURIComponent(patch)}`;
  return [
    html(
      "footer",
      {},
      html("span", {}, "To undo it at the head: ", html("code", {}, "git apply undo.patch")),
      copyButton("Copy the patch", text),
      html("a", { href, download: "undo.patch" }, "Save undo.patch"),
    ),
    text,
  ];
}

/** Every hunk of a finding's edit, the one nearest to the cost first. */
export function wholeEdit(finding: Finding): Child {
  const { cause, tied, patch } = finding;
  if (!cause) return false;
  return [
    // A confirmed finding's evidence says it.
    tied.length > 0 &&
      !isConfirmed(finding) &&
      html("p", { class: "quiet" }, `These ${tied.length + 1} hunks are one edit.`),
    html("div", { class: "source" }, [cause, ...tied].map(hunkBlock), patch !== "" && patchActions(patch)),
  ];
}

/** Each confirmed edit, under the measurement that confirms it. */
export function causeSections({ entry, words }: ReportedCase, list: FindingList): Child {
  const count = entry[list].filter(isConfirmed).length;
  const what = `${count > 1 ? "A cause" : "The cause"}${list === "memory_findings" ? " of the change in memory" : ""}`;
  return entry[list].map((finding, at) => {
    if (!isConfirmed(finding)) return false;
    const { name, place } = words[list][at];
    const [measurement, ...mechanism] = finding.evidence;
    return html(
      "section",
      { class: "cause" },
      html(
        "h2",
        {},
        `${what}: `,
        html("code", {}, place),
        // The function may be only where the cost shows.
        finding.changed === "source" &&
          finding.function !== "" && [" in ", html("code", { title: finding.function }, name)],
        html("span", { class: "tag confirmed" }, "confirmed by experiment"),
        html("b", { class: "figure" }, formatDelta(finding.delta, finding.unit)),
      ),
      html("p", { class: "measurement" }, measurement),
      bullets([...mechanism, words.sameCause].filter(Boolean), "sentences"),
      wholeEdit(finding),
    );
  });
}

export function experimentsSection({ entry }: ReportedCase): Child {
  const outcome = (row: Experiment) => html("span", { class: OUTCOMES[row.outcome][0] }, OUTCOMES[row.outcome][1]);
  const score = (row: Experiment) => (row.score === null ? "–" : formatValue(row.score, row.unit));
  return (
    entry.experiments.length > 0 &&
    section(
      "Experiments",
      html("p", { class: "quiet" }, "Variants of the sources that were tried in the search for the cause, in order."),
      plainTable(
        [
          { heading: "variant", style: "name", cell: (row) => [row.variant, html("small", {}, row.detail)] },
          { heading: "result", cell: outcome },
          { heading: "score", style: "figure", cell: score },
          { heading: "runs", style: "figure wide-only", cell: (row) => (row.runs > 0 ? String(row.runs) : "–") },
        ],
        entry.experiments,
      ),
    )
  );
}
