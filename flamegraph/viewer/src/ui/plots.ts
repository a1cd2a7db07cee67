import { SIDES, type SideName } from "../model/result";
import { type Child, fill, html, svg } from "../shared/dom";
import { formatValue } from "../shared/format";
import { cssPercent, legend, onWidth } from "./view";

export interface Point {
  x: number;
  y: number;
  note?: string;
}

export interface Series {
  side: SideName;
  dots: Point[];
  lines: Point[][];
}

export interface Plot {
  title: string;
  unit: string;
  xLabel: string;
  xTicks: [x: number, label: string][];
  series: Series[];
  logarithmicX?: boolean;
  /** By default, where the values span decades. */
  logarithmicY?: boolean;
}

const HEIGHT = 200;
const MARGIN = { left: 70, right: 18, top: 12, bottom: 42 };

export const spansDecades = (values: number[]) =>
  values.every((value) => value > 0) && Math.max(...values) > 20 * Math.min(...values);

function scale(values: number[], logarithmic: boolean, from: number, to: number): (value: number) => number {
  const warp = logarithmic ? Math.log : Number;
  const [low, high] = [warp(Math.min(...values)), warp(Math.max(...values))];
  return (value) => (low === high ? (from + to) / 2 : from + ((warp(value) - low) / (high - low)) * (to - from));
}

/** Round values that enclose the data. */
export function ticksFor(values: number[], logarithmic: boolean): number[] {
  const warp = logarithmic ? Math.log10 : Number;
  const [low, high] = [warp(Math.min(...values)), warp(Math.max(...values))];
  // Labels have three digits, so a finer step would repeat them.
  const rough = logarithmic ? Math.max(1, (high - low) / 4) : Math.max((high - low) / 4, Math.abs(high) / 100) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks: number[] = [];
  for (let count = Math.floor(low / step); count <= Math.ceil(high / step); count++) ticks.push(count * step);
  return logarithmic ? ticks.map((exponent) => 10 ** exponent) : ticks;
}

const pointsOf = ({ dots, lines }: Series) => [...dots, ...lines.flat()];
const heightsOf = ({ series }: Plot) => series.flatMap(pointsOf).map(({ y }) => y);

function isLogarithmic(plot: Plot): boolean {
  const heights = heightsOf(plot);
  return plot.logarithmicY ? heights.every((height) => height > 0) : spansDecades(heights);
}

function draw(plot: Plot, width: number): SVGElement {
  const points = plot.series.flatMap(pointsOf);
  const ticks = ticksFor(heightsOf(plot), isLogarithmic(plot));
  const y = scale(ticks, isLogarithmic(plot), HEIGHT - MARGIN.bottom, MARGIN.top);
  const places = points.map((point) => point.x);
  const x = scale(places, plot.logarithmicX ?? false, MARGIN.left + 14, width - MARGIN.right);
  const every = Math.ceil(plot.xTicks.length / (width / 70));
  return svg(
    "svg",
    { width, height: HEIGHT, role: "img", "aria-label": plot.title },
    ticks.map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: width, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tickLabel(tick, plot.unit)),
    ]),
    plot.xTicks.map(
      ([at, label], index) =>
        index % every === 0 && svg("text", { x: x(at), y: HEIGHT - 24, "text-anchor": "middle" }, label),
    ),
    svg("text", { x: (width + MARGIN.left) / 2, y: HEIGHT - 5, "text-anchor": "middle" }, plot.xLabel),
    plot.series.map(({ side, dots, lines }) =>
      svg(
        "g",
        { class: side },
        lines.map((line) => svg("polyline", { points: line.map((point) => `${x(point.x)},${y(point.y)}`).join(" ") })),
        dots.map((dot) => {
          const title = svg("title", {}, `${side}: ${formatValue(dot.y, plot.unit)}${dot.note ?? ""}`);
          return svg("circle", { cx: x(dot.x), cy: y(dot.y), r: dots.length > 60 ? 2.5 : 4 }, title);
        }),
      ),
    ),
  );
}

// The caption names a unit that is too long to repeat at every tick.
const isLongUnit = (unit: string) => formatValue(1, unit).length > 6;

/** A round value needs no trailing zeros, and zero no unit. */
export const tickLabel = (value: number, unit: string) =>
  value === 0 ? "0" : formatValue(value, isLongUnit(unit) ? "" : unit).replace(/(\.\d*[1-9])0+\b|\.0+\b/, "$1");

function figure(title: Child, sides: readonly SideName[], content: Child): HTMLElement {
  const keys = sides.length > 1 && legend(sides.map((side) => [`var(--${side})`, side]));
  return html("figure", {}, html("figcaption", {}, html("span", {}, title), keys), content);
}

export function scatterPlot(whole: Plot): HTMLElement | false {
  const plot = { ...whole, series: whole.series.filter((series) => series.dots.length > 0) };
  const picture = html("div", { style: `height:${HEIGHT}px` });
  const frame = html("div", { class: "plot" }, picture);
  onWidth(frame, (width) => fill(picture, draw(plot, width)));
  const sides = plot.series.map((series) => series.side);
  const notes = [isLongUnit(plot.unit) && `, in ${plot.unit}`, isLogarithmic(plot) && html("small", {}, " log scale")];
  return sides.length > 0 && figure([plot.title, notes], sides, frame);
}

export type PairedRow = { label: string; unit: string } & Record<SideName, number | null>;

/** A bar for each side in each row. */
export function pairedBars(title: string, rows: PairedRow[]): HTMLElement {
  const sides = SIDES.filter((side) => rows.some((row) => row[side] !== null));
  const largest = Math.max(...rows.flatMap((row) => sides.map((side) => row[side] ?? 0)));
  const bar = (row: PairedRow, side: SideName) => {
    const value = row[side];
    const style = `width:${cssPercent((0.7 * (value ?? 0)) / largest)};background:var(--${side})`;
    return html("div", {}, html("i", { style }), value === null ? "no score" : formatValue(value, row.unit));
  };
  const lines = rows.map((row) => [
    html("span", {}, row.label),
    html(
      "div",
      {},
      sides.map((side) => bar(row, side)),
    ),
  ]);
  return figure(title, sides, html("div", { class: "paired" }, lines));
}
