// Zoom and search for the SVG files, which are complete pictures without this script.
import { byId, fill, svg } from "../shared/dom";
import { fitLabel, formatChange, formatDelta, formatPercent, formatValue } from "../shared/format";
import { matcherFor } from "../shared/pattern";
import { type Box, picture, readBoxes } from "./picture";

const ROW = Math.abs(picture.step);
const boxes = readBoxes();
const root = boxes[0];
let zoomed = root;
let query = "";
let matched = new Set<Box>();

function describe(box: Box): string {
  const cost = picture.differential
    ? formatChange(box.base, box.head, picture.unit)
    : `${formatValue(box.head, picture.unit)}, ${formatPercent(box.head / root.head)}`;
  return `${box.name} (${cost})`;
}

/** Where each visible box lies. The zoomed box and those it stands on fill the width. */
function* placed(): Generator<[box: Box, x: number, width: number]> {
  for (let box: Box | undefined = zoomed; box; box = box.parent) yield [box, picture.left, picture.width];
  const scale = picture.width / zoomed.width;
  for (let at = boxes.indexOf(zoomed) + 1; at < boxes.length && boxes[at].depth > zoomed.depth; at++) {
    yield [boxes[at], picture.left + (boxes[at].start - zoomed.start) * scale, boxes[at].width * scale];
  }
}

function draw(): void {
  const elements: SVGElement[] = [];
  const slivers = new Map<string, string>();
  for (const [box, x, width] of placed()) {
    const y = picture.rootY + box.depth * picture.step;
    const height = ROW - 1;
    const faint = box.depth < zoomed.depth || (query !== "" && !matched.has(box)) ? " faint" : "";
    const change = picture.differential && box.color > 0 ? Math.abs(box.head - box.base) / box.width : 0;
    if (width < 1) {
      const style = `c${box.color + (change > 0.5 ? 1 : 0)}${faint}`;
      slivers.set(style, `${slivers.get(style) ?? ""}M${x.toFixed(2)} ${y}v${height}h${width.toFixed(2)}V${y}z`);
      continue;
    }
    const drawn = width > 3 ? width - 0.5 : width;
    elements.push(
      svg("rect", { x, y, width: drawn, height, class: `c${box.color}${faint}` }, svg("title", {}, describe(box))),
    );
    if (change > 0) {
      elements.push(svg("rect", { x, y, width: change * drawn, height, class: `part c${box.color + 1}${faint}` }));
    }
    const label = fitLabel(box.label, (width - 5) / picture.characterWidth, () => {
      if (!picture.differential) return formatValue(box.head, picture.unit);
      return change > 0 ? formatDelta(box.head - box.base, picture.unit) : "";
    });
    if (label) elements.push(svg("text", { x: x + 3, y: y + 11, class: faint && "note" }, label));
  }
  for (const [style, d] of slivers) elements.push(svg("path", { class: style, d }));
  fill(byId("frames"), elements);
  byId("reset").textContent = zoomed === root && query === "" ? "" : "Reset";
}

function search(text: string): void {
  query = text;
  const matches = matcherFor(text);
  matched = new Set(text === "" ? [] : boxes.filter((box) => box !== root && matches(box.name)));
  let base = 0;
  let head = 0;
  let insideBelow = Number.POSITIVE_INFINITY; // A match that stands on a match is counted already.
  for (const box of boxes) {
    if (box.depth > insideBelow) continue;
    insideBelow = matched.has(box) ? box.depth : Number.POSITIVE_INFINITY;
    if (matched.has(box)) [base, head] = [base + box.base, head + box.head];
  }
  byId("matched").textContent = text && describe({ ...root, name: `Matched ${text}`, base, head });
  draw();
}

function boxAt(event: MouseEvent): Box | undefined {
  const toPicture = document.querySelector("svg")?.getScreenCTM()?.inverse();
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
  const depth = Math.floor((point.y - picture.rootY) / ROW) * Math.sign(picture.step);
  for (const [box, x, width] of placed()) {
    if (box.depth === depth && point.x >= x && point.x <= x + width) return box;
  }
  return undefined;
}

function reset(): void {
  zoomed = root;
  search("");
}

function askForSearch(): void {
  search(prompt("Search for functions, by text or regular expression", query) ?? query);
}

if (root.width > 0) {
  byId("search").textContent = "Search";
  byId("search").addEventListener("click", askForSearch);
  byId("reset").addEventListener("click", reset);
  byId("frames").addEventListener("click", (event) => {
    zoomed = boxAt(event) ?? zoomed;
    draw();
  });
  byId("frames").addEventListener("mousemove", (event) => {
    const box = boxAt(event);
    byId("details").textContent = box ? describe(box) : "";
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") reset();
    if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      askForSearch();
    }
  });
}
