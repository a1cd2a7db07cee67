import { readJson } from "../shared/dom";

/** Written by flamegraph/picture.cpp. */
interface Picture {
  unit: string;
  differential: boolean;
  left: number;
  width: number;
  rootY: number;
  step: number;
  characterWidth: number;
  /** For each box: name, depth, colour, gap after its left neighbour, width; base and head too if differential. */
  boxes: number[];
  /** A name, or a name with its short form. */
  names: (string | [string, string])[];
}

export interface Box {
  name: string;
  label: string;
  depth: number;
  color: number;
  start: number;
  width: number;
  base: number;
  head: number;
  parent: Box | undefined;
}

export const picture = readJson<Picture>("data");

/** The root first, and each box before those that stand on it. */
export function readBoxes(): Box[] {
  const boxes: Box[] = [];
  const open: Box[] = [];
  const nextStart = [0];
  const stride = picture.differential ? 7 : 5;
  for (let at = 0; at < picture.boxes.length; at += stride) {
    const [names, depth, color, gap, width, base = 0, head = width] = picture.boxes.slice(at, at + stride);
    const entry = picture.names[names];
    const [name, label] = typeof entry === "string" ? [entry, entry] : entry;
    const start = nextStart[depth] + gap;
    open[depth] = { name, label, depth, color, start, width, base, head, parent: open[depth - 1] };
    boxes.push(open[depth]);
    nextStart[depth] = start + width;
    nextStart[depth + 1] = start;
  }
  return boxes;
}
