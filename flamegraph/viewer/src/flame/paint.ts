import { type Frame, hashOf } from "../model/frames";
import { page } from "../model/report";
import { type Func, Origin, type Stacks } from "../model/unpack";
import type { Weights } from "../model/weights";
import { formatDelta, formatValue } from "../shared/format";
import { fitLabel } from "../shared/label";
import { legend } from "../ui/view";
import type { Measure, Placed } from "./layout";

export const ROW = 20;

export interface Scene {
  weights: Weights;
  measure: Measure;
  rows: Placed[][];
  zoomed: Frame;
  /** For each function; unset without a search. */
  matches: Uint8Array | undefined;
  selected: string;
  cursor: Frame | undefined;
}

// The palettes are those of flamegraph/palette.h: shades for each origin in turn, and the colours of DiffColor.
const SHADES = page.colors.length / 4;
const [withinNoise, paleMore, strongMore, paleLess, strongLess] = page.diffColors;
const colorOf = (func: Func) => page.colors[func.origin * SHADES + (hashOf(func) % SHADES)];

export function legendFor({ sideNames }: Stacks, measure: Measure): HTMLElement {
  if (measure === "width") {
    return legend([
      [strongMore, `more in ${sideNames.head}`],
      [strongLess, `less in ${sideNames.head}`],
      [withinNoise, "within noise"],
    ]);
  }
  return legend([
    [page.colors[Origin.Own * SHADES], "program"],
    [page.colors[Origin.Library * SHADES], "library"],
    [page.colors[Origin.Kernel * SHADES], "kernel"],
    [page.colors[Origin.Marker * SHADES], "not a function"],
  ]);
}

/** Paints the rows that lie between `top` and `top + height`. */
export function paint(context: CanvasRenderingContext2D, scene: Scene, top: number, height: number): void {
  const { weights, measure } = scene;
  const theme = getComputedStyle(context.canvas);
  context.font = `12px ${theme.fontFamily}`;
  const ink = theme.color;
  const characterWidth = context.measureText("0").width;

  function paintFrame(frame: Frame, x: number, y: number, width: number): void {
    const faint = frame.depth < scene.zoomed.depth || scene.matches?.[frame.func.index] === 0;
    const change = measure === "width" && weights.standsOut(frame) ? frame.head - frame.base : 0;
    context.globalAlpha = faint ? 0.22 : 1;
    if (measure !== "width") context.fillStyle = colorOf(frame.func);
    else context.fillStyle = change === 0 ? withinNoise : change > 0 ? paleMore : paleLess;
    context.fillRect(x, y, width, ROW - 1);
    if (change !== 0) {
      context.fillStyle = change > 0 ? strongMore : strongLess;
      context.fillRect(x, y, (width * Math.abs(change)) / frame.width, ROW - 1);
    }
    const label = fitLabel(frame.func.label, (width - 8) / characterWidth, () => {
      if (measure !== "width") return formatValue(frame[measure], weights.unit);
      const fate = frame.base === 0 ? ", new" : frame.head === 0 ? ", gone" : "";
      return change === 0 ? "" : formatDelta(change, weights.unit) + fate;
    });
    context.globalAlpha = faint ? 0.7 : 1;
    context.fillStyle = faint ? ink : "#16181d";
    if (label) context.fillText(label, x + 4, y + 14, width - 6);
    context.globalAlpha = 1;
    if (frame === scene.cursor || frame.func.name === scene.selected) {
      context.lineWidth = frame === scene.cursor ? 3 : 2;
      context.strokeStyle = frame === scene.cursor ? "#c026d3" : "#5b21e6";
      context.strokeRect(x + 1, y + 1, Math.max(0, width - 2), ROW - 3);
    }
  }

  const last = Math.min(scene.rows.length, Math.ceil((top + height) / ROW));
  for (let depth = Math.floor(top / ROW); depth < last; depth++) {
    for (const { frame, x, width } of scene.rows[depth]) {
      const drawn = width > 4 ? width - 1 : width;
      if (frame) {
        paintFrame(frame, x, depth * ROW - top, drawn);
      } else {
        context.fillStyle = "#8884";
        context.fillRect(x, depth * ROW - top, drawn, ROW - 1);
      }
    }
  }
}
