import type { Frame } from "../model/frames";
import type { Cost, Weights } from "../model/weights";
import { type Child, html } from "../shared/dom";
import { formatChange, formatPercent, formatValue } from "../shared/format";
import type { Measure } from "./layout";

export function describeCost(weights: Weights, measure: Measure, cost: Cost): string {
  if (measure === "width") {
    return formatChange(cost.base, cost.head, weights.unit) + (weights.standsOut(cost) ? "" : " (within noise)");
  }
  return `${formatValue(cost[measure], weights.unit)}, ${formatPercent(cost[measure] / weights.total[measure][0])}`;
}

export function describeSelf(weights: Weights, measure: Measure, frame: Frame): Child {
  const self = frame.parent && frame.self?.();
  return self && html("span", {}, `Self: ${describeCost(weights, measure, self)}`);
}

export function describeFrame(weights: Weights, measure: Measure, frame: Frame): Child {
  return [
    html("code", {}, frame.func.name),
    " ",
    html("b", {}, describeCost(weights, measure, frame)),
    " ",
    html("span", { class: "quiet" }, frame.func.place),
  ];
}
