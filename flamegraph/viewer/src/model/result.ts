// The parts of result.json that the page shows; see docs/result.schema.json.

export type SideName = "base" | "head";
export const SIDES: readonly SideName[] = ["base", "head"];

/** What the sides are called. Where modes are compared, the fast runs stand in the place of the base. */
export const sideNames = (areModes: boolean): Record<SideName, string> =>
  areModes ? { base: "fast runs", head: "slow runs" } : { base: "base", head: "head" };

export interface Scores {
  status: string;
  median: number | null;
  samples: number[];
  order: number[];
  outliers: number[];
  modes: { median: number; share: number }[];
  within_process: boolean;
}

export interface HotLine {
  file: string;
  line: number;
  text: string;
  cost: number;
}

export interface Hunk {
  file: string;
  line: number;
  commit: string;
  subject: string;
  hunk: string;
}

export interface Finding {
  function: string;
  changed: "source" | "code" | "no" | "unknown";
  certainty: "confirmed" | "suspected" | "location";
  cause: Hunk | null;
  tied: Hunk[];
  patch: string;
  kind: "cpu" | "kernel" | "blocked" | "lock" | "alloc" | "gc";
  unit: string;
  delta: number;
  interval: [number, number];
  share: number;
  stack: string[];
  evidence: string[];
  base_lines: HotLine[];
  head_lines: HotLine[];
}

export const FINDING_LISTS = ["findings", "mode_findings", "memory_findings"] as const;
export type FindingList = (typeof FINDING_LISTS)[number];

export interface Experiment {
  variant: string;
  outcome: "as_base" | "as_head" | "between" | "unclear" | "unusable";
  detail: string;
  score: number | null;
  unit: string;
  runs: number;
}

export interface ProfileSummary {
  kind: string;
  side: string;
  backend: string;
  samples: number;
  lost_samples: number;
  cut_stacks: number;
  unavailable: string;
  operations: number[];
  slowdown: number | null;
  locks: { name: string; type: string; waits: number; total_wait_ns: number; longest_wait_ns: number }[];
}

export interface Case extends Record<FindingList, Finding[]>, Record<SideName, Scores | null> {
  name: string;
  params: Record<string, string>;
  metric: string;
  phase: string | null;
  unit: string;
  better: "lower" | "higher";
  secondary: boolean;
  improvement: number | null;
  interval: [number, number] | null;
  verdict: "failed" | "unchanged" | "regressed" | "improved" | "inconclusive" | null;
  unexplained: number | null;
  base_mean: number;
  head_mean: number;
  experiments: Experiment[];
  remarks: string[];
  profiles: ProfileSummary[];
}

export interface Growth extends Record<SideName, { points: [number, number][]; factor: number; exponent: number }> {
  parameter: string;
  subject: string;
  unit: string;
  sentence: string;
}

export interface Result {
  invocation: string;
  time: string;
  machine: Record<string, string>;
  threshold: number;
  error_budget: number | null;
  sides: {
    name: string;
    commit: string;
    subject: string;
    uncommitted: boolean;
    command: string;
    build: string;
    compiler: string;
  }[];
  warnings: string[];
  error: string;
  cases: Case[];
  growth: Growth[];
  culprits?: { commit: string; subject: string }[];
}
