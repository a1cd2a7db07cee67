import { readJson } from "../shared/dom";
import type { Case, FindingList, Result } from "./result";

export interface FindingWords {
  name: string;
  place: string;
  certainty: string;
}

export interface HotSpots {
  kind: string;
  what: string;
  total: string;
  spots: { function: string; name: string; place: string; cost: string; share: number; through: string }[];
}

export interface CaseWords extends Record<FindingList, FindingWords[]> {
  title: string;
  revision: string;
  sentence: string;
  sameCause: string;
  verdictWord: string;
  verdict: string;
  scoring: string;
  memory: string;
  usage: string;
  notes: string[];
  notSeen: string[];
  hotSpots: HotSpots[];
}

/** Written by workflows/report/page.cpp: the result, and beside it the words that every report uses. */
export interface Report {
  result: Result;
  /** The indices of the cases, the most urgent first. */
  ranking: number[];
  /** The same, with further metrics right after their case. */
  rows: number[];
  overview: string[];
  sides: string[];
  columns: { heading: string; isFigure: boolean; dispensable: number; cells: string[] }[];
  cases: CaseWords[];
}

export interface Graph {
  case: number;
  kind: string;
  per: string;
  timeline: boolean;
  /** Its sides are the fast and the slow runs of one revision. */
  modes: boolean;
}

/** Written by flamegraph/html.cpp. */
interface Page {
  title: string;
  colors: string[];
  diffColors: string[];
  graphs: Graph[];
  report: Report | null;
}

export const page = readJson<Page>("page");

export interface ReportedCase {
  index: number;
  entry: Case;
  words: CaseWords;
}

export const cases: ReportedCase[] = (page.report?.cases ?? []).map((words, index) => ({
  index,
  entry: (page.report as Report).result.cases[index],
  words,
}));

export const rankedCases = (page.report?.ranking ?? []).map((index) => cases[index]);

export const graphsOf = (caseIndex: number) => page.graphs.filter((graph) => graph.case === caseIndex);
