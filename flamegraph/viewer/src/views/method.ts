import type { Report } from "../model/report";
import type { ProfileSummary } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatCount, formatPercent } from "../shared/format";
import { copyButton } from "../ui/copy";
import { plainTable } from "../ui/table";
import { type View, bullets, section, still } from "../ui/view";
import { currentCase } from "./current";

function facts(entries: [name: string, value: string][]): HTMLElement {
  const known = entries.filter(([, value]) => value !== "");
  return html(
    "dl",
    {},
    known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

function profileTable(profiles: ProfileSummary[]): HTMLElement {
  const count = (heading: string, of: (profile: ProfileSummary) => number) => ({
    heading,
    style: "figure",
    cell: (profile: ProfileSummary) => (profile.unavailable ? "–" : formatCount(of(profile))),
  });
  return plainTable(
    [
      { heading: "profile", cell: ({ kind, side }) => `${kind} ${side}` },
      { heading: "backend", cell: ({ backend, unavailable }) => (unavailable ? "unavailable" : backend) },
      { ...count("runs", ({ operations }) => Math.max(1, operations.length)), style: "figure wide-only" },
      count("samples", (profile) => profile.samples),
      count("lost", (profile) => profile.lost_samples),
      { ...count("cut stacks", (profile) => profile.cut_stacks), style: "figure wide-only" },
    ],
    profiles,
  );
}

/** Kinds that were taken in the same runs have one slowdown, which cannot be divided among them. */
function slowdowns(profiles: ProfileSummary[]): string[] {
  const ofSameRuns = (one: ProfileSummary) =>
    profiles.filter(({ side, slowdown }) => side === one.side && slowdown === one.slowdown);
  const sentences = profiles.flatMap((profile) => {
    const kinds = new Intl.ListFormat("en-GB").format(ofSameRuns(profile).map(({ kind }) => kind));
    const time = profile.slowdown?.toFixed(2);
    return time ? [`${profile.side}: a run that profiles ${kinds} takes ${time}× the time of one without.`] : [];
  });
  return [...new Set(sentences)];
}

function repeatLine(invocation: string): Child {
  const line = html("pre", { tabindex: 0 }, invocation);
  return html("div", { class: "source" }, html("header", {}, "To repeat it", copyButton("Copy", line)), line);
}

export function methodView({ result, sides }: Report): View {
  const reported = currentCase();
  const judged = result.cases.some((entry) => entry.verdict);
  const descriptions = result.sides.map((side, at) =>
    section(
      side.name,
      facts([
        ["revision", side.command === sides[at] ? "" : sides[at]],
        ["commit", side.commit],
        ["subject", side.subject],
        ["build", side.build],
        ["command", side.command],
        ["compiler", side.compiler],
      ]),
    ),
  );
  const rules = facts([
    ["threshold", `a change within ${formatPercent(result.threshold)} counts as none`],
    ["intervals", "all of them hold together with 99% confidence"],
    ["false alarms", result.error_budget ? `at most ${formatPercent(result.error_budget)}, over all cases` : ""],
  ]);
  return still(
    html("h1", {}, "How this was measured"),
    result.invocation !== "" && repeatLine(result.invocation),
    html(
      "div",
      { class: "pair" },
      descriptions,
      section("Machine", facts([...Object.entries(result.machine), ["time", result.time]])),
      judged && section("Verdicts", rules),
    ),
    reported &&
      reported.entry.profiles.length > 0 &&
      section(
        "Profiles",
        profileTable(reported.entry.profiles),
        bullets([...slowdowns(reported.entry.profiles), ...reported.words.notSeen], "quiet"),
      ),
  );
}
