import { type HotSpots, type Report, cases, page, rankedCases } from "../model/report";
import { FINDING_LISTS } from "../model/result";
import { type Child, html } from "../shared/dom";
import { formatPercent } from "../shared/format";
import { linkTo } from "../ui/address";
import { plainTable } from "../ui/table";
import { type View, bullets, cssPercent, section, still } from "../ui/view";
import { currentCase, fullTitle } from "./current";
import { causeSections, experimentsSection } from "./edits";
import { findingsSection } from "./findings";
import { scoreCard } from "./scores";

const MOST_OTHER_CASES = 8;

function hotSpots({ kind, what, total, spots }: HotSpots): HTMLElement {
  type Spot = HotSpots["spots"][number];
  const link = (spot: Spot) =>
    html(
      "a",
      { href: linkTo({ view: "graphs", kind, function: spot.function }), title: spot.function },
      html("code", {}, spot.name),
    );
  const meter = ({ share }: Spot) =>
    html("span", { class: "meter", style: `--share:${cssPercent(share)}` }, formatPercent(share));
  const notes = (spot: Spot) => [spot.place, spot.through && `mostly in ${spot.through}`].filter(Boolean).join(" · ");
  return section(
    `${total} of ${what}`,
    plainTable(
      [
        { heading: "function", style: "name", cell: (spot) => [link(spot), html("small", {}, notes(spot))] },
        { heading: "with the libraries it calls", style: "figure", cell: (spot) => [spot.cost, meter(spot)] },
      ],
      spots,
    ),
  );
}

function otherChanges(): Child {
  const changed = rankedCases.filter(
    (other) =>
      other !== currentCase() &&
      (["regressed", "improved", "failed"].includes(other.entry.verdict ?? "") || other.words.memory !== ""),
  );
  const rows = changed.slice(0, MOST_OTHER_CASES).map((other) => {
    const link = html("a", { href: linkTo({ case: other.index }) }, fullTitle(other));
    return html(
      "li",
      {},
      link,
      " ",
      html("span", { class: other.entry.verdict ?? "" }, other.words.verdict),
      other.words.memory && `; ${other.words.memory.replaceAll("->", "→")}`,
    );
  });
  const more = changed.length - rows.length;
  const rest = more > 0 && html("li", { class: "quiet" }, `and ${more} more that changed or failed`);
  const all = html("a", { class: "action", href: linkTo({ view: "cases" }) }, `All ${cases.length} cases →`);
  return cases.length > 1 && section("Other cases", html("ul", { class: "others" }, rows, rest), all);
}

export function answerView({ result, sides, overview }: Report): View {
  const reported = currentCase();
  const isLeading = reported === rankedCases[0];
  const revisions = result.sides.map(({ name, subject }, at) =>
    html("span", {}, `${name}: `, html("code", {}, sides[at]), subject && ` “${subject}”`),
  );
  const culprits = (result.culprits ?? []).map(({ commit, subject }) =>
    html("p", {}, "Culprit: ", html("code", {}, commit), ` ${subject}`),
  );
  return still(
    result.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    html("h1", { class: "headline" }, isLeading ? page.title : reported?.words.sentence),
    revisions.length > 1 && html("p", { class: "revisions quiet" }, revisions),
    result.error && html("pre", { class: "warning error" }, result.error),
    isLeading && bullets(overview, "overview"),
    culprits,
    reported && [
      FINDING_LISTS.map((list) => causeSections(reported, list)),
      scoreCard(reported),
      FINDING_LISTS.map((list) => findingsSection(reported, list)),
      bullets(reported.entry.remarks),
      experimentsSection(reported),
      reported.words.hotSpots.map(hotSpots),
      reported.words.notSeen.length > 0 && section("What was not seen", bullets(reported.words.notSeen, "quiet")),
    ],
    result.growth.length > 0 && section("Scaling", bullets(result.growth.map((growth) => growth.sentence))),
    otherChanges(),
  );
}
