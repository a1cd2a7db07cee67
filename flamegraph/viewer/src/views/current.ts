import { type Graph, type ReportedCase, cases, graphsOf, rankedCases } from "../model/report";
import { parameter } from "../ui/address";
import { menu } from "../ui/controls";

export function currentCaseIndex(): number {
  const named = cases.find(({ index }) => String(index) === parameter("case"));
  return (named ?? rankedCases[0])?.index ?? 0;
}

export const currentCase = (): ReportedCase | undefined => cases[currentCaseIndex()];

/** The current case's graphs; for a further metric without its own, those of the case that it belongs to. */
export function currentGraphs(): Graph[] {
  let index = currentCaseIndex();
  while (index > 0 && cases[index]?.entry.secondary && graphsOf(index).length === 0) index--;
  return graphsOf(index);
}

export const fullTitle = ({ words }: ReportedCase) => words.title + (words.revision && ` at ${words.revision}`);

export function caseMenu(): HTMLElement | false {
  const options = cases.map((each) => {
    const verdict = each.words.verdictWord && ` (${each.words.verdictWord})`;
    return [String(each.index), fullTitle(each) + verdict] as const;
  });
  return menu("case", "Case", options, String(currentCaseIndex()));
}
