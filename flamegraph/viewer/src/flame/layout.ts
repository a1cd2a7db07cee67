import type { Frame } from "../model/frames";

/** What sets a frame's width: one side's cost, or for the differential view the larger of the two. */
export type Measure = "base" | "head" | "width";

export interface Placed {
  /** None for a stretch of frames that are each too narrow to draw. */
  frame: Frame | undefined;
  x: number;
  width: number;
}

const NARROWEST = 1;

/** Rows from the root down, each from left to right. `full` is the cost that would fill the width. */
export function layOut(zoomed: Frame, measure: Measure, full: number, width: number): Placed[][] {
  const scale = full > 0 ? width / full : 0;
  const rows: Placed[][] = [];
  for (let above = zoomed.parent; above; above = above.parent) rows.push([{ frame: above, x: 0, width }]);
  rows.reverse();
  for (let row: Placed[] = [{ frame: zoomed, x: 0, width: zoomed[measure] * scale }]; row.length > 0; ) {
    rows.push(row);
    const next: Placed[] = [];
    for (const parent of row) {
      let x = parent.x;
      let narrow = 0;
      for (const child of parent.frame?.children ?? []) {
        const size = child[measure] * scale;
        if (size < NARROWEST) {
          narrow += size;
        } else {
          next.push({ frame: child, x, width: size });
          x += size;
        }
      }
      if (narrow >= NARROWEST / 2) next.push({ frame: undefined, x, width: narrow });
    }
    row = next;
  }
  return rows;
}

export const placedAt = (row: readonly Placed[] | undefined, x: number) =>
  row?.find((placed) => x >= placed.x && x < placed.x + placed.width);
