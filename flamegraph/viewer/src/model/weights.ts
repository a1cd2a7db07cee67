import { difference } from "../shared/format";
import type { Func, Noise, Side, Stacks } from "./unpack";

export interface Cost {
  base: number;
  head: number;
}

/** For each node. Width is the sum over stacks of the larger side, so that code which vanished keeps its place. */
export type Costs = Record<"base" | "head" | "width", Float64Array>;

export interface Weights {
  stacks: Stacks;
  unit: string;
  self: Costs;
  total: Costs;
  /** Whether the difference between the sides is larger than their noise. */
  standsOut(cost: Cost): boolean;
}

export interface Filter {
  /** Labels that a sample must have. */
  labels: [key: string, value: string][];
  /** Functions that its stack must not hold. */
  without: Func[];
}

export interface Selection extends Filter {
  type: number;
  /** Takes costs from this part of the timeline, in place of the samples. */
  range?: [from: number, to: number] | undefined;
}

/** For each set of labels, whether the filter lets its samples through. */
export const wantedLabels = (stacks: Stacks, filter: Filter) =>
  stacks.labels.map((labels) => filter.labels.every(([key, value]) => labels.get(key) === value));

function selfCosts(stacks: Stacks, side: Side | null, selection: Selection): Float64Array {
  const costs = new Float64Array(stacks.func.length);
  const wanted = wantedLabels(stacks, selection);
  if (side && selection.range) {
    const [from, to] = selection.range;
    for (const [start, end, node, labels] of side.threads.flatMap((thread) => thread.spans)) {
      if (wanted[labels]) costs[node] += Math.max(0, Math.min(end, to) - Math.max(start, from));
    }
  } else if (side) {
    const values = side.values[selection.type] ?? [];
    for (let sample = 0; sample < values.length; sample++) {
      if (wanted[side.labels[sample]]) costs[side.nodes[sample]] += values[sample];
    }
  }
  if (selection.without.length > 0) {
    for (const node of outermostNodes(stacks, marksFor(stacks, selection.without)))
      costs.fill(0, node, stacks.end[node]);
  }
  return costs;
}

function withCallees(stacks: Stacks, self: Float64Array): Float64Array {
  const total = self.slice();
  for (let node = total.length - 1; node > 0; node--) total[stacks.parent[node]] += total[node];
  return total;
}

const squaredMargin = (noise: Noise | undefined, cost: number) =>
  noise ? (noise.linear + noise.quadratic * cost) * cost : 0;

export function weigh(stacks: Stacks, selection: Selection): Weights {
  const base = selfCosts(stacks, stacks.base, selection);
  const head = selfCosts(stacks, stacks.head, selection);
  const width = stacks.base ? head.map((cost, node) => Math.max(cost, base[node])) : head;
  const headTotal = withCallees(stacks, head);
  return {
    stacks,
    unit: stacks.types[selection.type]?.unit ?? "samples",
    self: { base, head, width },
    total: stacks.base
      ? { base: withCallees(stacks, base), head: headTotal, width: withCallees(stacks, width) }
      : { base, head: headTotal, width: headTotal },
    standsOut: (cost) =>
      difference(cost.base, cost.head) ** 2 >
      squaredMargin(stacks.base?.noise[selection.type], cost.base) +
        squaredMargin(stacks.head?.noise[selection.type], cost.head),
  };
}

export function marksFor(stacks: Stacks, functions: readonly Func[]): Uint8Array {
  const marked = new Uint8Array(stacks.functions.length);
  for (const { index } of functions) marked[index] = 1;
  return marked;
}

/**
 * The nodes of the marked functions that lie under no other such node, so that no cost counts twice.
 * A node that `passes` counts as unmarked.
 */
export function outermostNodes(
  { func, end }: Stacks,
  marked: Uint8Array,
  passes?: (node: number) => boolean,
): number[] {
  const nodes: number[] = [];
  for (let node = 1; node < func.length; ) {
    if (marked[func[node]] && !passes?.(node)) {
      nodes.push(node);
      node = end[node];
    } else {
      node++;
    }
  }
  return nodes;
}

export function sumOf(costs: Costs, nodes: readonly number[]): Cost & { width: number } {
  let [base, head, width] = [0, 0, 0];
  for (const node of nodes) {
    base += costs.base[node];
    head += costs.head[node];
    width += costs.width[node];
  }
  return { base, head, width };
}

export interface FunctionCost {
  func: Func;
  self: Cost;
  total: Cost;
}

export function functionCosts({ stacks, self, total }: Weights): FunctionCost[] {
  // Four sums for each function, side by side: this loop visits millions of nodes.
  const sums = new Float64Array(4 * stacks.functions.length);
  const countedUntil = new Uint32Array(stacks.functions.length);
  for (let node = 1; node < stacks.func.length; node++) {
    const func = stacks.func[node];
    sums[4 * func] += self.base[node];
    sums[4 * func + 1] += self.head[node];
    if (node < countedUntil[func]) continue;
    countedUntil[func] = stacks.end[node];
    sums[4 * func + 2] += total.base[node];
    sums[4 * func + 3] += total.head[node];
  }
  const costAt = (at: number) => ({ base: sums[at], head: sums[at + 1] });
  return stacks.functions
    .map((func) => ({ func, self: costAt(4 * func.index), total: costAt(4 * func.index + 2) }))
    .filter((row) => row.total.base + row.total.head > 0);
}
